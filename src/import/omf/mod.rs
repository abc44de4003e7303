//! The Open Mining Format, in versions 1 and 2. Both are read into one description of an element, which becomes a layer.

mod blocks;
mod element;
mod grid;
mod one;
mod two;
mod values;

use super::text::quoted;
use super::{Fault, Format, Imported, ReadOptions, Report, Source, message, shapes};
use element::Element;

pub(super) use one::SIGNATURE;

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let options =
        ReadOptions { empty: options.empty, keep_stand_ins: options.keep_stand_ins, ..ReadOptions::default() };
    let mut report = Report::new(Format::Omf);
    let mut parts = Vec::new();
    let mut count = 0;
    let is_first_version = source.head(SIGNATURE.len() as u64)? == SIGNATURE;
    report.step(if is_first_version { "version 1" } else { "version 2" });
    let mut take = |name: &str, element: Result<Option<Element>, Fault>| {
        let name = if name.trim().is_empty() { format!("element {count}") } else { name.to_owned() };
        count += 1;
        shapes::check_layers(count)?;
        let part =
            element.and_then(|element| element.map_or(Ok(None), |element| element.into_layer(name.clone(), &options)));
        let within = |cause| message![format!("has an element {} that ", quoted(&name)), cause];
        match part.map_err(|fault| fault.reworded(within))? {
            Some(part) => parts.push(part),
            None => report.warn(format!("element {} holds nothing that is drawn, and is left out", quoted(&name))),
        }
        Ok(())
    };
    if is_first_version { one::read(source, &mut take) } else { two::read(source, &mut take) }?;
    shapes::joined(report, parts)
}
