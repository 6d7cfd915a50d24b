//! The page `docs/claims.md`, written from the claims themselves.

use std::fmt::Write;

use super::{CHAPTERS, Report};

/// A Markdown page of `reports`: each result of the paper with the claims that bear on it, then each claim
/// in full.
pub fn table(reports: &[Report]) -> String {
    let cell = |text: &str| text.replace('|', "\\|");
    let mut page = String::from(
        "# The claims\n\n\
         The statements are this project's finite rendering of the paper's results, not quotations; \
         [definitions](definitions.md) has the terms. A claim that holds has held on the cases tried, which \
         proves nothing about all trees.\n\n\
         This page is written by `swtree check --markdown` at the default seed, and a test keeps it true. \
         The size is the most free vertices of a decided case.\n\n\
         | result of the paper | claim | verdict | evidence | decided cases | size | not shown |\n\
         | --- | --- | --- | --- | ---: | ---: | --- |\n",
    );
    let mut by_result: Vec<_> = reports.iter().collect();
    by_result
        .sort_by_key(|report| reports.iter().position(|first| first.claim.result == report.claim.result));
    for report in by_result {
        let (claim, evidence) = (report.claim, report.evidence().map(|e| e.to_string()).unwrap_or_default());
        let (id, verdict, cases, size) = (claim.id, report.verdict, report.decided(), report.size());
        let not_shown = cell(claim.not_shown);
        let _ = writeln!(
            page,
            "| {} | [`{id}`](#{id}) | {verdict} | {evidence} | {cases} | {size} | {not_shown} |",
            claim.result
        );
    }
    for (title, claims) in CHAPTERS {
        let _ = write!(page, "\n## {title}\n");
        for claim in *claims {
            let _ = write!(page, "\n### {}\n\n{}\n\n", claim.id, claim.statement);
            let links: Vec<_> = claim.rests_on.iter().map(|id| format!("[`{id}`](#{id})")).collect();
            if !links.is_empty() {
                let _ = writeln!(page, "- Rests on {}.", links.join(", "));
            }
            claim.controls().for_each(|control| page += &format!("- Control: {control}.\n"));
        }
    }
    page
}
