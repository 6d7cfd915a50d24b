//! Speaks the audit's protocol, on the standard library alone. It runs Swendsen-Wang, or with the argument `r250`,
//! Wolff at q = 2 on the shift register x(n) = x(n − 103) xor x(n − 250).

use std::io::Write;

/// SplitMix64.
fn next(state: &mut u64) -> u32 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((x ^ x >> 31) >> 32) as u32
}

/// The text of a value, which runs up to the next key.
fn value<'a>(line: &'a str, key: &str) -> &'a str {
    line.split_once(&format!("\"{key}\":")).unwrap().1.split('"').next().unwrap().trim_end_matches(',')
}

fn numbers(line: &str, key: &str) -> Vec<usize> {
    let digits =
        value(line, key).as_bytes().split(|byte| !byte.is_ascii_digit()).filter(|word| !word.is_empty());
    digits.map(|word| word.iter().fold(0, |number, digit| 10 * number + usize::from(digit - b'0'))).collect()
}

fn main() {
    let is_wolff = std::env::args().nth(1).is_some_and(|word| word == "r250");
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let [q, vertices, steps, seed] = ["q", "vertices", "steps", "seed"].map(|key| numbers(&line, key)[0]);
        let p = (-(-value(&line, "beta").parse::<f64>().unwrap()).exp_m1() * 2f64.powi(32)) as u64;
        let (mut around, pins) = (vec![Vec::new(); vertices], numbers(&line, "pinned"));
        for ends in numbers(&line, "edges").chunks(2) {
            around[ends[0]].push(ends[1]);
            around[ends[1]].push(ends[0]);
        }
        let mut state = seed as u64;
        let (mut ring, mut at): ([u32; 256], u8) = (std::array::from_fn(|_| next(&mut state)), 0);
        let mut random = || {
            at = at.wrapping_add(1);
            let lagged = |lag| ring[usize::from(at.wrapping_sub(lag))];
            ring[usize::from(at)] = if is_wolff { lagged(103) ^ lagged(250) } else { next(&mut state) };
            u64::from(ring[usize::from(at)])
        };
        let (mut states, mut cluster, mut taken) =
            (numbers(&line, "starts"), Vec::new(), vec![false; vertices]);
        for spins in states.chunks_mut(vertices) {
            for _ in 0..steps {
                taken.fill(false);
                let first = (random() as usize * vertices) >> 32;
                for root in if is_wolff { first..first + 1 } else { 0..vertices } {
                    if std::mem::replace(&mut taken[root], true) {
                        continue;
                    }
                    cluster.splice(.., [root]);
                    let mut done = 0;
                    while let Some(&u) = cluster.get(done) {
                        done += 1;
                        for &v in &around[u] {
                            if !taken[v] && spins[v] == spins[root] && random() < p {
                                taken[v] = true;
                                cluster.push(v);
                            }
                        }
                    }
                    if !pins.chunks(2).any(|pin| cluster.contains(&pin[0])) {
                        let spin = if is_wolff { 1 - spins[root] } else { (random() as usize * q) >> 32 };
                        cluster.iter().for_each(|&u| spins[u] = spin);
                    }
                }
            }
        }
        let states: Vec<_> = states.chunks(vertices).collect();
        let answer = format!("{{\"states\": {states:?}}}\n");
        std::io::stdout().write_all(answer.as_bytes()).unwrap();
    }
}
