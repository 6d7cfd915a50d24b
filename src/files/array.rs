//! NumPy's `.npy`, row by row.

use std::io::{self, ErrorKind, Read};

use npyz::{DType, Deserialize, NpyHeader, Order, TypeRead};

use super::{Stream, unreadable};
use crate::error::ensure;
use crate::{Error, Result, limits};

/// The bytes of rows that are gathered at once from an array that is stored by columns.
const BAND: usize = if cfg!(test) { 64 } else { 32 << 20 };
/// The longest header that NumPy itself reads.
const HEADER_BYTES: u64 = 10_240;

/// Appends the numbers that some bytes hold.
type Decoder = Box<dyn Fn(&[u8], &mut Vec<f64>) + Send>;

fn decoder<T: Deserialize<TypeReader: Send + 'static>>(
    dtype: &DType,
    convert: impl Fn(T) -> f64 + Send + 'static,
) -> Option<Decoder> {
    let reader = T::reader(dtype).ok()?;
    Some(Box::new(move |bytes, row| {
        let each = bytes.chunks_exact(size_of::<T>());
        row.extend(each.map(|bytes| reader.read_one(bytes).map_or(f64::NAN, &convert)));
    }))
}

/// The value of an IEEE half-precision number.
fn half(bits: u16) -> f64 {
    let size = match bits & 0x7fff {
        0x7c00 => f32::INFINITY,
        0x7c01.. => f32::NAN,
        // As a single, the same bits have an exponent that is too small by 112.
        bits => f32::from_bits(u32::from(bits) << 13) * f32::from_bits((127 + 112) << 23),
    };
    f64::from(if bits >> 15 == 1 { -size } else { size })
}

/// An array whose first index counts rows. In a row the last index runs fastest, however the array is stored.
pub(crate) struct Array<'a> {
    stream: Box<dyn Stream + 'a>,
    /// At least two sides: a vector is one row.
    pub shape: Vec<usize>,
    /// The bits of the significand and the least normal exponent, if its numbers are floats shorter than a double.
    pub precision: Option<(i32, i32)>,
    is_by_columns: bool,
    size: usize,
    decode: Decoder,
    /// The rows read so far.
    pub(super) row: usize,
    /// The bytes of one row, or of a band of rows that is stored by columns.
    bytes: Vec<u8>,
}

impl<'a> Array<'a> {
    pub(super) fn header(bytes: impl Read) -> Result<NpyHeader> {
        NpyHeader::from_reader(bytes.take(HEADER_BYTES))
            .map_err(|_| Error::Invalid("it is damaged or cut off in its header".into()))
    }

    pub(super) fn new(header: &NpyHeader, stream: Box<dyn Stream + 'a>) -> Result<Self> {
        let (dtype, name) = (header.dtype(), header.dtype().descr());
        let halves = DType::parse(&name.replace("f2", "u2")).unwrap_or(dtype.clone());
        let decode = (decoder::<f64>(&dtype, f64::from).or(decoder::<f32>(&dtype, f64::from)))
            .or(decoder::<i8>(&dtype, f64::from).or(decoder::<u8>(&dtype, f64::from)))
            .or(decoder::<i16>(&dtype, f64::from).or(decoder::<u16>(&dtype, f64::from)))
            .or(decoder::<i32>(&dtype, f64::from).or(decoder::<u32>(&dtype, f64::from)))
            .or(decoder(&dtype, |whole: i64| whole as f64).or(decoder(&dtype, |whole: u64| whole as f64)))
            .or(decoder::<bool>(&dtype, f64::from).or(decoder(&halves, half)));
        let (Some(decode), Some(size)) = (decode, dtype.num_bytes()) else {
            return Err(Error::Invalid(format!(
                "its type is {name:.40}; save an array of integers or floats"
            )));
        };
        let mut shape = Vec::from_iter(header.shape().iter().map(|&side| side as usize));
        let is_by_columns = header.order() == Order::Fortran && shape.len() > 1;
        if shape.len() < 2 {
            shape = vec![1, shape.iter().product()];
        }
        let precision = [("f2'", (11, -14)), ("f4'", (24, -126))].into_iter().find(|it| name.ends_with(it.0));
        let precision = precision.map(|it| it.1);
        Ok(Self { stream, shape, precision, is_by_columns, size, decode, row: 0, bytes: Vec::new() })
    }

    /// Reads the next row, and says whether there was one.
    pub(super) fn read(&mut self, row: &mut Vec<f64>) -> Result<bool> {
        let (rows, most) = (self.shape[0], limits::GRAPH_SIZE);
        let width = self.shape[1..].iter().fold(1, |width: usize, &side| width.saturating_mul(side));
        ensure!(width > 0, Invalid, "the array is empty");
        ensure!(width <= most, TooLarge, "a row has at most {most} numbers");
        if self.row == rows {
            let is_at_end = self.stream.fill_buf().map_err(unreadable)?.is_empty();
            ensure!(is_at_end, Invalid, "more follows its array; stack the arrays, and save them once");
            return Ok(false);
        }
        let length = width * self.size;
        let height = if self.is_by_columns { BAND.div_ceil(length) } else { 1 };
        if self.row.is_multiple_of(height) {
            self.bytes.resize(height.min(rows - self.row) * length, 0);
            let read =
                if self.is_by_columns { self.gather(width) } else { self.stream.read_exact(&mut self.bytes) };
            read.map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => {
                    unreadable(format!("it is cut off in row {} of {rows}", self.row + 1))
                }
                ErrorKind::NotSeekable => unreadable("an array in Fortran order cannot be read from a pipe"),
                _ => unreadable(error),
            })?;
        }
        row.clear();
        (self.decode)(&self.bytes[self.row % height * length..][..length], row);
        self.row += 1;
        Ok(true)
    }

    /// Reads the next band of an array in Fortran order, where the first index runs fastest.
    fn gather(&mut self, width: usize) -> io::Result<()> {
        let Self { stream, shape, bytes, .. } = self;
        let (size, mut piece) = (self.size, vec![0; bytes.len() / width]);
        let stride = shape[0].saturating_mul(size).min(i64::MAX as usize / width) as i64;
        for stored in 0..width {
            stream.seek_relative(if stored > 0 { stride - piece.len() as i64 } else { 0 })?;
            stream.read_exact(&mut piece)?;
            let (column, _) = shape[1..]
                .iter()
                .fold((0, stored), |(at, rest), side| (at * side + rest % side, rest / side));
            for (row, number) in bytes.chunks_exact_mut(width * size).zip(piece.chunks_exact(size)) {
                match number {
                    &[byte] => row[column] = byte,
                    _ => row[column * size..][..size].copy_from_slice(number),
                }
            }
        }
        let is_last = self.row + piece.len() / size == shape[0];
        stream.seek_relative(if is_last { 0 } else { stride * (1 - width as i64) })
    }
}
