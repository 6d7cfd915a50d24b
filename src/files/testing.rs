//! Files for tests to read.

/// The bytes of an `.npy` file.
pub(crate) fn npy(
    dtype: &str,
    by_columns: bool,
    shape: &[usize],
    data: impl IntoIterator<Item = u8>,
) -> Vec<u8> {
    let sides: String = shape.iter().map(|side| format!("{side},")).collect();
    let order = if by_columns { "True" } else { "False" };
    let keys = format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({sides}), }}\n");
    [&b"\x93NUMPY\x01\x00"[..], &(keys.len() as u16).to_le_bytes(), keys.as_bytes(), &Vec::from_iter(data)]
        .concat()
}
