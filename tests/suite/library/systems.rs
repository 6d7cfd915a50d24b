//! General spin systems: their law, their files, and parts that override each other.

use swtree::model::{Case, Draft, Hamiltonian, Lattice, Terms};
use swtree::tree::Tree;
use swtree::{Boundary, Coupling, Error, Model, Models, Rational, Spin, Wide, search};

/// H, straight from its definition.
fn energy(model: &Model, spins: &[Spin]) -> f64 {
    let (graph, q) = (model.graph().unwrap(), model.spins().unwrap());
    let Hamiltonian { ising, couplings, fields } = model.hamiltonian();
    let term = |terms: &Terms, i: usize| terms.values()[i % terms.values().len()];
    let sign = |u: usize| 2.0 * spins[u] as f64 - 1.0;
    let edges = graph.edges().iter().enumerate().map(|(edge, &[a, b])| match ising {
        true => -term(couplings, edge) * sign(a) * sign(b),
        false => term(couplings, edge) * f64::from(spins[a] != spins[b]),
    });
    let vertices = (0..spins.len()).map(|u| match fields {
        _ if *ising => -term(fields, u) * sign(u),
        Terms::Same(h) => -h * f64::from(spins[u] == 0),
        Terms::Each(all) => -all[u * q + spins[u]],
    });
    edges.chain(vertices).sum()
}

#[test]
fn a_state_weighs_what_its_energy_says() {
    let weighs_right = |model: &Model| {
        let potts = model.potts()?;
        let weights = potts.weights::<Wide>()?;
        Ok(potts.states()?.zip(weights).all(|(spins, weight)| {
            let expected = energy(model, &spins);
            let exponent = -model.beta() * (expected - potts.energy_floor());
            (potts.energy(&spins) - expected).abs() < 1e-12
                && exponent < 1e-9
                && (weight.ln() - exponent).abs() < 1e-9
        }))
    };
    assert_eq!(search(Models::systems(), 300, 0, weighs_right), Ok(None));
}

#[test]
fn conditional_weights_are_those_of_whole_states() {
    let agrees = |model: &Model| {
        let potts = model.potts()?;
        let (mut spins, mut weights) = (potts.states()?.last().unwrap(), vec![Rational::ZERO; potts.q()]);
        Ok(potts.graph().free().iter().all(|&u| {
            potts.conditional(u, &spins, &mut weights);
            let own = potts.weight::<Rational>(&spins) / &weights[spins[u]];
            (0..potts.q()).rev().all(|spin| {
                spins[u] = spin;
                potts.weight::<Rational>(&spins) == &own * &weights[spin]
            })
        }))
    };
    assert_eq!(search(Models::systems().max_edges(8), 100, 0, agrees), Ok(None));
}

#[test]
fn only_one_coupling_without_a_field_makes_the_papers_tree() {
    let tree = Model::tree(2, 1, 2, 0.3, Boundary::Free).unwrap();
    let with = |couplings, fields| {
        Tree::of(&tree.with_hamiltonian(Hamiltonian { ising: true, couplings, fields }).unwrap())
    };
    let doubled = with(Terms::Each(vec![2.0; 2]), Terms::Each(vec![0.0; 3])).unwrap();
    assert_eq!((doubled.coupling(), doubled.beta()), (&Coupling::from_beta(1.2).unwrap(), 0.3));
    for (couplings, field, cause) in [
        (Terms::Same(-1.0), 0.0, "a coupling below 0"),
        (Terms::Each(vec![1.0, 2.0]), 0.0, "couplings that differ"),
        (Terms::Same(1.0), 1e-300, "a field"),
    ] {
        let refusal = with(couplings, Terms::Same(field)).unwrap_err();
        assert!(matches!(&refusal, Error::Unsupported(text) if text.contains(cause)), "{refusal}");
    }
}

#[test]
fn files_of_format_2_open_whole_and_are_written_as_they_were() {
    let read = |name| std::fs::read_to_string(format!("fixtures/format-2/{name}.toml")).unwrap();
    let texts = ["glass", "system", "tree"].map(read);
    let cases = texts.each_ref().map(|text| Case::from_toml(text).unwrap());
    insta::assert_snapshot!("format_2", cases.each_ref().map(Case::to_string).join("\n"));
    assert_eq!(cases.map(|case| case.to_toml()), texts);
    assert!(Model::tree(2, 1, 3, 1.0, Boundary::Mono).unwrap().to_toml().starts_with("format = 1\n"));
}

const CLEAN: &str = "beta = 0.5\nising = true\nfield = 0.25\n[lattice]\nkind = 'square'\nsize = [2, 2]\nopen = true\n\
                     couplings = [\n1.0,\n-1.0,\n1.0,\n1.0,\n]\n";

#[test]
fn untidy_systems_mean_the_same() {
    let clean = Model::from_toml(CLEAN).unwrap();
    for (from, to) in [
        ("[2, 2]", "2"),
        ("[2, 2]", "[2]"),
        ("[2, 2]", "'2x2'"),
        ("'square'", "' Square'"),
        ("1.0", "1"),
        ("-1.0", "'-1'"),
        ("0.25", "'1/4'"),
        ("beta", "format = 1\nq = 2\nbeta"),
    ] {
        assert_eq!(Model::from_toml(&CLEAN.replace(from, to)).as_ref(), Ok(&clean), "{to}");
    }
}

#[test]
fn an_ising_file_may_write_its_pins_as_signs() {
    for table in [
        "[graph]\nvertices = 3\npinned = [[0, -1], [2, 1]]",
        "[tree]\narity = 2\nheight = 0\nboundary = [-1, 1]",
    ] {
        let read = |top: &str, table: &str| Model::from_toml(&format!("beta = 1\n{top}\n{table}"));
        assert_eq!(
            read("ising = true", table).unwrap(),
            read("ising = true", &table.replace("-1", "0")).unwrap()
        );
        assert!(read("q = 2", table).unwrap_err().to_string().starts_with("line "));
    }
}

#[test]
fn wrong_systems_name_the_cause_and_the_line() {
    let edits = [
        ("-1.0,\n", ""),
        ("-1.0", "nan"),
        ("-1.0", "[1, 2]"),
        ("-1.0", "1e200"),
        ("-1.0", "-800"),
        ("0.25", "inf"),
        ("0.25", "'much'"),
        ("field", "coupling"),
        ("ising", "q = 3\nising"),
        ("beta", "p"),
        ("open", "coupling = 2\nopen"),
        ("square", "hexagonal"),
        ("[2, 2]", "[2, 2, 2]"),
        ("[2, 2]", "[2, 0]"),
        ("[2, 2]", "100000"),
        ("field = 0.25\n[lattice]", "[lattice]\nfields = [1, 2, 3]"),
        ("ising = true\nfield = 0.25\n[lattice]", "q = 2\n[lattice]\nfields = [1, 2, 3, 4]"),
    ];
    let causes = edits.map(|(from, to)| Model::from_toml(&CLEAN.replace(from, to)).unwrap_err().to_string());
    insta::assert_snapshot!("wrong_systems", causes.join("\n"));
}

#[test]
fn listed_couplings_do_not_pass_to_another_shape() {
    let file = Draft::from_toml("q = 2\nbeta = 1\n[lattice]\nkind = 'chain'\nsize = 2\ncouplings = [1, -1]")
        .unwrap();
    let on = |lattice: &str| Draft { lattice: lattice.parse().ok(), ..Draft::default() };
    assert!(on("square:1").or(&file).unwrap_err().to_string().contains("the shape that is being replaced"));
    assert_eq!(on("chain:2").or(&file).unwrap().model(), file.model());
    assert!(Draft { couplings: Some(Terms::Same(1.0)), ..on("square:1") }.or(&file).is_ok());
}

#[test]
fn given_parts_override_a_file_and_leave_the_rest() {
    let file =
        Draft::from_toml("q = 3\nfield = 1\n[lattice]\nkind = 'chain'\nsize = 5\nopen = true").unwrap();
    assert_eq!(file.model(), Err(Error::Invalid("the model needs beta or p".into())));
    let warm = Draft { temperature: Coupling::from_beta(0.5).ok(), ..Draft::default() };
    let shown = |parts: Draft| {
        parts
            .or(&file)
            .and_then(|draft| draft.model())
            .map_or_else(|error| error.to_string(), |m| m.to_string())
    };
    assert_eq!(shown(warm.clone()), "chain:5, open, q = 3, β = 0.5, field = 1.0");
    assert_eq!(
        shown(Draft { lattice: "square:3".parse::<Lattice>().ok(), q: Some(4.into()), ..warm.clone() }),
        "square:3x3, open, q = 4, β = 0.5, field = 1.0"
    );
    assert_eq!(
        shown(Draft { arity: Some(2), height: Some(1), fields: Some(Terms::Same(0.0)), ..warm.clone() }),
        "d = 2, h = 1, mono, q = 3, β = 0.5"
    );
    assert_eq!(
        shown(Draft { height: Some(1), ..warm }),
        "only a complete tree has an arity, a height and a boundary"
    );
}
