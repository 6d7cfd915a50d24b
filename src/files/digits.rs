//! A quick way through a line of spins, which is many times as fast as parting it into cells.

/// Reads a line whose cells are one digit each, and says whether it was one. Signs are random, so nothing branches on them.
pub(super) fn read(line: &[u8], separator: u8, row: &mut Vec<f64>) -> bool {
    const NONE: i8 = i8::MIN;
    let (mut bytes, mut values) = ([separator; 256], [0; 256]);
    for chunk in line.chunks(255) {
        // The first byte is the one before the chunk.
        bytes[0] = bytes[255];
        bytes[1..=chunk.len()].copy_from_slice(chunk);
        let mut is_sound = true;
        for ((value, &before), &byte) in values.iter_mut().zip(&bytes).zip(chunk) {
            let (is_digit, is_start) = (byte.is_ascii_digit(), (before == separator) | (before == b' '));
            is_sound &= is_start & (is_digit | (byte == b'-') | (byte == b' '))
                | is_digit & (before == b'-')
                | (byte == separator) & before.is_ascii_digit();
            let digit = (byte & 15) as i8;
            *value = if !is_digit {
                NONE
            } else if before == b'-' {
                -digit
            } else {
                digit
            };
        }
        if !is_sound {
            return false;
        }
        let (mut cells, mut count) = ([0; 256], 0u8);
        for &value in &values[..chunk.len()] {
            cells[usize::from(count)] = value;
            count = count.wrapping_add(u8::from(value != NONE));
        }
        row.extend(cells[..count.into()].iter().map(|&value| f64::from(value)));
    }
    line.last() != Some(&b'-')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::files::lines::tests::cells;
    use crate::files::number;

    proptest! {
        #[test]
        fn the_quick_way_reads_what_the_careful_way_does(
            words in prop::collection::vec("( ?-?[0-9]){1}|-?[0-9]|-?[0-9]|[0-9.e -]{0,4}", 1..12),
            digits in prop::collection::vec(" ?-?[0-9]", 0..300),
            mark in "[,; \t]",
        ) {
            let (line, mut row) = ([digits, words].concat().join(&mark), Vec::new());
            if super::read(line.trim().as_bytes(), mark.as_bytes()[0], &mut row) {
                prop_assert_eq!(Some(row), cells(&line).iter().map(|cell| number(cell)).collect());
            }
        }
    }
}
