//! The page `docs/claims.md`, written from the claims themselves.

use std::fmt::Write;

use super::{CHAPTERS, Report, summary};

/// A Markdown page of `reports`: what they show of each result of the paper, a row for each claim, and then
/// each claim in full.
pub fn table(reports: &[Report]) -> String {
    let mut page = String::from(
        "# The claims\n\n\
         The statements are this project's finite rendering of the paper's results, not quotations; \
         [definitions](definitions.md) has the terms. A claim that holds has held on the cases tried, which \
         proves nothing about all trees; what is *proved* has a [certificate](certificates.md), or a written proof for [entropy and mixing](entropy.md) or [the slow boundary](slow-boundary.md). This page is written by `swtree check --markdown` at the default seed, \
         and a test keeps it true.\n\n## Summary\n\n",
    );
    for finding in summary(reports) {
        let parts: String = finding.parts().map(|(label, text)| format!("\n  - *{label}:* {text}")).collect();
        let _ = writeln!(page, "- **{}.** {}{parts}", finding.result, finding.says);
    }
    let _ = write!(
        page,
        "\n## Verdicts\n\n\
         A case is *tested* if it puts the result to the test, unlike a formula, or a tiny tree under a claim about \
         all heights. The size is the most free vertices of a tested case. Each range spans the tested cases; not every combination in it was tried.\n\n\
         | claim | bears on | verdict | evidence | decided | tested | size | range |\n\
         | --- | --- | --- | --- | ---: | ---: | ---: | --- |\n"
    );
    for report in reports {
        let (id, result, verdict) = (report.claim.id, report.claim.result, report.verdict_in_full());
        let evidence = report.evidence().map(|evidence| evidence.to_string()).unwrap_or_default();
        let (decided, tested, size) = (report.decided(), report.tested, report.size());
        let _ = writeln!(
            page,
            "| [`{id}`](#{id}) | {result} | {verdict} | {evidence} | {decided} | {tested} | {size} | {} |",
            report.range()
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
            if !claim.not_shown.is_empty() && claim.shows.is_empty() {
                let _ = writeln!(page, "- Not shown: {}", claim.not_shown);
            }
            claim.controls().for_each(|control| page += &format!("- Control: {control}.\n"));
        }
    }
    page
}
