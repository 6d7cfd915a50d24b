//! Charts of lines and bands, as SVG.

use plotters::prelude::*;

use crate::error::ensure;
use crate::{Error, Result};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];
const GREY: RGBColor = RGBColor(95, 95, 95);

/// A quantity at each x, between a lower and an upper bound. Where they are equal it is drawn as a line.
pub(super) type Band = (&'static str, Vec<(f64, [f64; 2])>);

#[derive(Default)]
pub(super) struct Chart {
    pub title: &'static str,
    pub caption: String,
    pub axes: [&'static str; 2],
    /// Whether the y values are powers of ten, given by their exponents.
    pub logarithmic: bool,
    pub series: Vec<Band>,
    /// Named values of x.
    pub marks: Vec<(&'static str, f64)>,
}

fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

impl Chart {
    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.series.iter().flat_map(|series| &series.1).flat_map(|(x, ends)| ends.map(|y| (*x, y)))
    }

    pub fn svg(&self) -> Result<String> {
        // The axes' ranges are minima and maxima, which would drop a NaN without a word.
        let is_finite = self.points().all(|(x, y)| (x + y).is_finite());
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
        let font = ("sans-serif", 19).into_font().color(&GREY);
        let ((left, right), (low, high)) =
            (span(self.points().map(|point| point.0)), span(self.points().map(|point| point.1)));
        let (low, high) = if self.logarithmic { (low.floor(), high.ceil()) } else { (0.0, 1.05 * high) };
        let mut chart = ChartBuilder::on(&area)
            .margin_right(16)
            .margin_top(8)
            .x_label_area_size(46)
            .y_label_area_size(76)
            .build_cartesian_2d(left..right, low..high)?;
        let plain = |value: &f64| ((value * 1000.0).round() / 1000.0).to_string();
        // An x that is a count has no ticks in between.
        let is_count = self.points().all(|(x, _)| x.fract() == 0.0);
        let across =
            |value: &f64| if is_count && value.fract() != 0.0 { String::new() } else { plain(value) };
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
            .x_label_formatter(&across)
            .y_label_formatter(if self.logarithmic { &power } else { &plain })
            .max_light_lines(0)
            .bold_line_style(RGBColor(232, 232, 232))
            .axis_style(GREY)
            .label_style(font.clone())
            .axis_desc_style(font.clone())
            .draw()?;
        for &(name, x) in &self.marks {
            chart.draw_series(DashedLineSeries::new([(x, low), (x, high)], 5, 4, GREY.into()))?;
            let upright = font.transform(FontTransform::Rotate270);
            chart.draw_series([EmptyElement::at((x, low)) + Text::new(name, (-19, -6), upright)])?;
        }
        for (((name, points), colour), place) in self.series.iter().zip(COLOURS).zip(0..) {
            let [lower, upper] = [0, 1].map(|end| points.iter().map(move |(x, ends)| (*x, ends[end])));
            let outline: Vec<_> = lower.clone().chain(upper.clone().rev()).collect();
            chart.draw_series([Polygon::new(outline, colour.mix(0.16))])?;
            // Dots show where a value was computed, unless they would run together.
            let dot = if points.len() > 30 { 0 } else { 2 };
            for end in [lower, upper] {
                chart.draw_series(LineSeries::new(end, colour.filled().stroke_width(2)).point_size(dot))?;
            }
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
            series: vec![("line", vec![(0.0, [1.0; 2]), (1.0, [1.0, y]), (2.0, [3.0; 2])])],
            ..Chart::default()
        };
        assert!(chart(2.0).svg().is_ok() && chart(f64::NAN).svg().is_err());
    }
}
