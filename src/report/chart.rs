//! Line charts as SVG.

use plotters::prelude::*;

use crate::error::ensure;
use crate::{Error, Result};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];
const GREY: RGBColor = RGBColor(95, 95, 95);

pub(super) struct Chart {
    pub title: &'static str,
    pub caption: &'static str,
    pub axes: [&'static str; 2],
    /// Whether the y values are powers of ten, given by their exponents.
    pub logarithmic: bool,
    pub lines: Vec<(&'static str, Vec<(f64, f64)>)>,
    /// Named values of x.
    pub marks: Vec<(&'static str, f64)>,
}

fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

impl Chart {
    pub fn svg(&self) -> Result<String> {
        // The axes' ranges are minima and maxima, which would drop a NaN without a word.
        let is_finite = self.lines.iter().flat_map(|line| &line.1).all(|(x, y)| (x + y).is_finite());
        ensure!(is_finite, Invalid, "cannot draw {:?}: a value is not a finite number", self.title);
        let mut svg = String::new();
        self.draw(&mut svg)
            .map_err(|error| Error::Invalid(format!("cannot draw {:?}: {error}", self.title)))?;
        Ok(svg)
    }

    fn draw<'a>(&self, svg: &'a mut String) -> Result<(), Box<dyn std::error::Error + 'a>> {
        let canvas = SVGBackend::with_string(svg, (480, 380)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let (legend, area) = canvas.split_vertically(50);
        let font = ("sans-serif", 17).into_font().color(&GREY);
        let points = || self.lines.iter().flat_map(|line| &line.1);
        let ((left, right), (low, high)) =
            (span(points().map(|point| point.0)), span(points().map(|point| point.1)));
        let (low, high) = if self.logarithmic { (low.floor(), high.ceil()) } else { (0.0, 1.08 * high) };
        let mut chart = ChartBuilder::on(&area)
            .margin_right(16)
            .margin_top(8)
            .x_label_area_size(46)
            .y_label_area_size(66)
            .build_cartesian_2d(left..right, low..high)?;
        let plain = |value: &f64| ((value * 1000.0).round() / 1000.0).to_string();
        let power = |value: &f64| match value.fract().abs() < 1e-9 {
            true if *value == 0.0 => "1".into(),
            true => format!("1e{value:.0}"),
            false => String::new(),
        };
        chart
            .configure_mesh()
            .x_desc(self.axes[0])
            .y_desc(self.axes[1])
            .x_labels(7)
            .y_labels(7)
            .x_label_formatter(&plain)
            .y_label_formatter(if self.logarithmic { &power } else { &plain })
            .max_light_lines(0)
            .bold_line_style(RGBColor(232, 232, 232))
            .axis_style(GREY)
            .label_style(font.clone())
            .axis_desc_style(font.clone())
            .draw()?;
        for &(name, x) in &self.marks {
            chart.draw_series(DashedLineSeries::new([(x, low), (x, high)], 5, 4, GREY.into()))?;
            chart.draw_series([EmptyElement::at((x, high)) + Text::new(name, (5, 4), font.clone())])?;
        }
        for (((name, points), colour), place) in self.lines.iter().zip(COLOURS).zip(0..) {
            chart.draw_series(
                LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2)).point_size(3),
            )?;
            let (x, y) = (20 + 230 * (place % 2), 16 + 21 * (place / 2));
            legend.draw(&PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3)))?;
            legend.draw(&Text::new(*name, (x + 27, y - 7), font.clone()))?;
        }
        Ok(canvas.present()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nan_is_refused() {
        let chart = |y: f64| Chart {
            title: "t",
            caption: "c",
            axes: ["x", "y"],
            logarithmic: false,
            lines: vec![("line", vec![(0.0, 1.0), (1.0, y), (2.0, 3.0)])],
            marks: vec![],
        };
        assert!(chart(2.0).svg().is_ok() && chart(f64::NAN).svg().is_err());
    }
}
