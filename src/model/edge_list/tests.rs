use super::*;
use crate::files::testing::npy;

fn read(contents: impl AsRef<[u8]>) -> Result<EdgeList> {
    EdgeList::read(Table::from_bytes(contents.as_ref())?, &Layout::default())
}

/// A triangle with a tail.
const EDGES: [[usize; 2]; 4] = [[0, 1], [0, 2], [1, 2], [2, 3]];

#[test]
fn one_graph_is_read_however_it_was_saved() {
    for text in [
        "0 1 {}\n0 2 {}\n1 2 {}\n2 3 {'color': '#f00'}\n",
        "2\t3\r\n4\t3\r\n1\t3\r\n2\t1",
        "\u{feff}u,v\n1,2\n1,3\n2,3\n3,4\n",
        "My graph\n4\n% from NumPy\n0.0e+00 1.0e+00\n0 2\n1 2\n2 3\n",
        ",0,1\n0,0,1\n1,0,2\n2,1,2\n3,2,3\n",
        "id,u,v\n1,0,1\n2,0,2\n3,1,2\n4,2,3\n",
        "edge,node1,node2\n0,0,1\n1,0,2\n2,1,2\n3,2,3\n",
        "source,target,key\n0,1,0\n0,2,0\n1,2,0\n2,3,0\n",
        "i,j,colour\n0,1,red\n0,2,red\n1,2,\n2,3,red\n",
        "08 09\n08 10\n09 10\n10 11\n",
        "v9 v10\nv9 v11\nv10 v11\nv11 w\n",
        "Source;Target\nLe Mans;Lyon\nLe Mans;Nice\nLyon;Nice\nNice;Paris\n",
        "(0, 9) (0, 10) {}\n(0,9) (1, -1) {}\n(0, 10) (1, -1) {}\n(1, -1) (np.int64(1), np.int64(0)) {}\n",
    ] {
        let list = read(text).unwrap();
        assert_eq!((list.graph.vertices(), list.graph.edges()), (4, &EDGES[..]), "{text:?}");
        assert_eq!((list.couplings, list.notes), (None, vec![]), "{text:?}");
    }
    assert_eq!(read(npy("|u1", true, &[4, 2], [0, 0, 1, 2, 1, 2, 2, 3])).unwrap().graph.edges(), EDGES);
}

#[test]
fn couplings_stay_with_their_edges() {
    for text in [
        "2 3 -2\n0 1 0.5\n0 2 1\n1 2 1\n",
        "0 1 {'weight': np.float64(0.5)}\n0 2 {}\n1 2 {'len': 7, 'weight': 1}\n2 3 {'J': -2}\n",
        "i;j;J\na;b;0,5\na;c;1\nb;c;1\nc;d;-2\n",
        ",weight,source,target,colour\n0,0.5,0,1,red\n1,1,0,2,red\n2,1,1,2,\n3,-2,2,3,red\n",
        "J,i,j\n0.5,0,1\n1,0,2\n1,1,2\n-2,2,3\n",
        "# weight source target\n0.5 0 1\n1 0 2\n1 1 2\n-2 2 3\n",
        ",0,1,2\n0,0,1,0.5\n1,0,2,1\n2,1,2,1\n3,2,3,-2\n",
        "4 4\n1 2 0.5\n1 3 1\n2 3 1\n3 4 -2\n",
        "%%MatrixMarket matrix coordinate real symmetric\n4 4 4\n2 1 0.5\n3 1 1\n3 2 1\n4 3 -2\n",
    ] {
        let list = read(text).unwrap();
        assert_eq!(
            (list.graph.edges(), list.couplings),
            (&EDGES[..], Some(vec![0.5, 1.0, 1.0, -2.0])),
            "{text:?}"
        );
    }
}

#[test]
fn a_path_or_a_ring_with_whole_couplings_is_no_index() {
    for text in ["0 1 2\n1 2 1\n2 3 3\n", "0 1 2\n1 2 1\n2 0 3\n", "0,1,3\n1,2,1\n2,3,-1\n3,0,3\n"] {
        assert_eq!(read(text).unwrap().couplings.unwrap().iter().sum::<f64>(), 6.0);
    }
}

#[test]
fn what_is_wrong_is_refused_with_its_line() {
    for (text, cause) in [
        ("0 1 1\n1 2 nan\n", "line 2: a coupling must be a finite number"),
        ("source,target,weight\n0,1,n/a\n1,2,1\n", "line 2: a coupling must be a finite number"),
        ("source,target,weight\na,b,\nb,c,1\n", "line 2: a coupling must be a finite number"),
        ("a,b,\nb,c,1\n", "line 1: \"a,b,\" could be an edge"),
        ("ana bob\nBob. ana\n", "\"bob\" could be a vertex of its own or a slip"),
        ("1 2\n2 3\n3 l\n", "\"l\" could be a vertex of its own or a slip"),
        ("a b n/a\nb c 1\n", "may or may not be a coupling"),
        ("a,b\nb,c\td\nb,d\n", "line 2: \"b,c\\td\" has other separators"),
        ("1,0\n#N/A,2\n", "line 2: \"#N/A,2\" lacks a vertex"),
        ("0 1 1\n\n1 2\n", "line 1: \"0 1 1\" has 3 columns, and line 3 has 2"),
        ("0 1\n1 2\n2", "line 3: \"2\" is not two vertices"),
        ("0 1 1 0\n1 0 0 1\n", "line 2: \"1 0 0 1\" is not two vertices"),
        ("0,1,1\n1,,1\n", "line 2: \"1,,1\" lacks a vertex"),
        ("0 1 {}\n1 2 {'weight': 0.", "a bracket that is not closed"),
        ("(0, 0) (0, 1)\n(0, 1) (1,", "a bracket that is not closed"),
        ("New York Rome {}\nRome Bern {}\n", "line 1: \"New York Rome {}\" could be an edge"),
        ("0 1 0.5 x\n1 2 1\n", "line 1: \"0 1 0.5 x\" has 4 columns"),
        ("4 3\n1 2 1\n2 3 1\n", "line 1: \"4 3\" is neither an edge nor the sizes of a graph with 2 edges"),
        ("2 2\n1 2 1\n2 3 1\n", "counts 2 vertices, and the edges name others"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 1\n1 3 1\n", "neither an edge nor the sizes"),
        ("# vartype=BINARY\n0 1 1\n", "not the couplings of spins"),
        ("p edge 3 2\ne 1 2\ne 2 3\n", "line 1: \"p edge 3 2\" could be an edge"),
        ("a b 1\n%c b 2\n", "line 2: \"%c b 2\" could be a comment or an edge"),
        ("1.1 1.10\n", "\"1.1\" and \"1.10\" could be one vertex or two"),
        ("01 2\n2 1\n", "could be one vertex or two"),
        ("source,target\n", "it lists no edge"),
    ] {
        let message = read(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

/// The edges between names, each with any coupling, and any fields.
fn described(text: &str, flags: &str) -> Result<String> {
    let mut layout = Layout::default();
    for pair in Vec::from_iter(flags.split_whitespace()).chunks(2) {
        match *pair {
            ["--columns", list] => layout.columns = list.split(',').map(Into::into).collect(),
            ["--first-line", what] => layout.first_line = Some(what.parse()?),
            ["--loops", what] => layout.loops = Some(what.parse()?),
            ["--both-ways", what] => layout.both_ways = Some(what.parse()?),
            _ => layout.negate = true,
        }
    }
    let list = EdgeList::read(Table::from_bytes(text.as_bytes())?, &layout)?;
    let edges = list.graph.edges().iter().enumerate().map(|(edge, &[a, b])| {
        let coupling = list.couplings.as_ref().map(|all| format!(":{}", all[edge]));
        format!(" {}-{}{}", list.names[a], list.names[b], coupling.unwrap_or_default())
    });
    let fields = list.fields.as_ref().map(|fields| format!(" {fields:?}")).unwrap_or_default();
    Ok(format!("{}{}{fields}", list.names.len(), String::from_iter(edges)))
}

#[test]
fn two_readings_are_refused_with_the_flag_that_settles_them() {
    let (header, columns) =
        (["--first-line header", "--first-line edge"], ["--columns 2,3", "--columns 1,2,3"]);
    for (text, flags, readings) in [
        ("x y\na b\nb c\n", header, ["3 a-b b-c", "5 a-b b-c x-y"]),
        ("0,1\n1,2\n0,2\n", header, ["3 0-2 1-2", "3 0-1 0-2 1-2"]),
        ("0 1\n0 1\n1 2\n", header, ["3 0-1 1-2", "3 0-1 0-1 1-2"]),
        ("0,1,2\n0,2,0.5\n", header, ["2 0-2:0.5", "3 0-1:2 0-2:0.5"]),
        ("0,1\n1,2\n0,2\n", ["--columns 0,1", header[1]], ["3 0-2 1-2", "3 0-1 0-2 1-2"]),
        ("4 2\n1 2\n2 3\n", ["--first-line sizes", header[1]], ["4 1-2 2-3", "4 1-2 2-3 2-4"]),
        ("0,7,8\n1,7,9\n2,8,9\n", columns, ["3 7-8 7-9 8-9", "5 0-7:8 1-7:9 2-8:9"]),
        ("V1 V2\n1 7 8\n2 7 9\n", columns, ["3 7-8 7-9", "3 1-7:8 2-7:9"]),
        ("0.5 0 1\n2 1 3\n", ["--columns 2,3,1", columns[1]], ["3 0-1:0.5 1-3:2", "4 0-0.5:1 1-2:3"]),
        ("w,u,v\n5,0,1\n", ["--columns u,v,w", "--columns w,u,v"], ["2 0-1:5", "2 0-5:1"]),
        ("u v length\n0 1 7\n", ["--columns u,v", "--columns u,v,length"], ["2 0-1", "2 0-1:7"]),
        ("0 1 {'J': 2, 'weight': 3}", ["--columns 1,2", "--columns 1,2,J"], ["2 0-1", "2 0-1:2"]),
        ("0 1 3\n1 1 0.5\n", ["--loops fields", "--loops edges"], ["2 0-1:3 [0.0, 0.5]", "2 0-1:3 1-1:0.5"]),
        (
            "0 1\n1 2\n1 0\n2 1\n",
            ["--both-ways once", "--both-ways twice"],
            ["3 0-1 1-2", "3 0-1 0-1 1-2 1-2"],
        ),
    ] {
        let message = described(text, "").unwrap_err().to_string();
        let mut named = flags.iter().flat_map(|flags| flags.split(' ')).filter(|word| word.starts_with("--"));
        assert!(named.any(|flag| message.contains(flag)), "{text:?}: {message}");
        assert_eq!(flags.map(|flags| described(text, flags).unwrap()), readings, "{text:?}");
    }
}

#[test]
fn what_a_file_declares_is_used() {
    let market = "%%MatrixMarket matrix coordinate pattern symmetric\n%made by hand\n5 5 2\n2 1\n4 2\n";
    assert_eq!(described(market, "--negate").unwrap(), "5 1-2:-1 2-4:-1");
    assert_eq!(
        described("4 2 \n0 0 2\n0 1 1\n", "--loops fields --negate").unwrap(),
        "4 0-1:-1 [-2.0, 0.0, 0.0, 0.0]"
    );
    assert_eq!(described("a e\u{301}\nb \u{e9}\na b", "").unwrap(), "3 a-b a-\u{e9} b-\u{e9}");
    assert_eq!(described("a b\n\"%c\" b\n% c b\n", "").unwrap(), "3 %c-b a-b");
}

#[test]
fn a_reading_that_may_surprise_is_noted() {
    let notes = read("1 2 1\n2 4 1\n1 2 3\n").unwrap().notes;
    assert!(
        notes.len() == 2 && notes[0].starts_with("no edge names 3") && notes[1].starts_with("lines 1 and 3")
    );
}
