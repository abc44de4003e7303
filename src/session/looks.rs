//! From the looks that a session holds to those that the layers can show now.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};

use crate::scene::{
    AttributeInfo, AttributeKind, ColorBy, Condition, Filter, Look, Number, SceneError, find_name, value_of,
};

/// `look` less what a layer with these `nameable` attributes lacks, and a sentence for each part that has lapsed.
pub(super) fn fitted(look: &Look, nameable: &[AttributeInfo]) -> (Look, Vec<String>) {
    let mut lapses = Vec::new();
    let mut fitted = Look { filters: Vec::new(), derived: Vec::new(), ..look.clone() };
    let mut attributes = nameable.to_vec();
    for mut formula in look.derived.iter().cloned() {
        formula.expression.is_lenient = true;
        match formula.resolve(&attributes) {
            Ok((_, info)) => {
                attributes.push(info);
                fitted.derived.push(formula);
            }
            Err(error) => lapses.push(format!("it has no attribute {:?} for now: {error}", formula.name)),
        }
    }
    if let Some((by, info)) =
        fitted.color.as_mut().and_then(|by| info_of(&by.attribute, &attributes).map(|it| (by, it)))
    {
        by.forget_absent(info);
    }
    fit_opacity_map(&mut fitted, &attributes, &mut lapses);
    if let Err(error) = fitted.of_channels(&attributes, true) {
        lapses.push(format!("it shows no channels for now: {error}"));
        fitted.volume.channels.clear();
    }
    let colors = Look { color: fitted.color.clone(), ..Look::default() };
    if let Err(error @ SceneError::UnknownAttribute { .. }) = colors.resolve(&attributes) {
        lapses.push(format!("it shows its own colours for now: {error}"));
        fitted.color = None;
    }
    for filter in &look.filters {
        match without_absent_categories(filter.clone(), &attributes) {
            Ok(filter) => fitted.filters.push(filter),
            Err(error) => lapses.push(format!("the filter {filter} has no effect for now: {error}")),
        }
    }
    (fitted, lapses)
}

/// Drops the weights of categories that no item has, and a whole map that no longer suits its attribute.
fn fit_opacity_map(look: &mut Look, attributes: &[AttributeInfo], lapses: &mut Vec<String>) {
    let Some(by) = look.color.as_mut() else { return };
    let Some(info) = info_of(&by.attribute, attributes) else { return };
    let points = &mut by.opacity_map.points;
    match info.labels() {
        Some(labels) => points.retain(|(label, _)| find_name(labels.iter(), label).is_some()),
        None if points.iter().any(|(text, _)| text.parse::<f64>().is_err()) => {
            lapses.push(format!("its opacity map has no effect for now: {:?} holds numbers", info.name));
            points.clear();
        }
        None => {}
    }
}

/// Makes each filter the kind that its text means on a layer with these `nameable` attributes, as the panels need it.
pub(super) fn settle(look: &mut Look, nameable: &[AttributeInfo]) {
    if let Ok(attributes) = look.with_derived(nameable) {
        look.filters.iter_mut().for_each(|filter| filter.settle(&attributes));
    }
}

/// A category that no item has matches nothing, so leaving it out keeps the filter's meaning. That holds of numbers too,
/// which is what a column of text is read as while all its cells are empty.
fn without_absent_categories(mut filter: Filter, attributes: &[AttributeInfo]) -> Result<Filter, SceneError> {
    filter.settle(attributes);
    match (&mut filter.condition, info_of(&filter.attribute, attributes)) {
        (Condition::Expression(expression), _) => expression.is_lenient = true,
        (Condition::AnyOf(listed), Some(info)) => listed.retain(|text| value_of(text, info).is_ok()),
        _ => {}
    }
    let mut alone = Look { filters: vec![filter], ..Look::default() };
    alone.resolve(attributes)?;
    Ok(alone.filters.remove(0))
}

/// The same, in a form that can be written as text, where a list of categories cannot be empty.
pub(super) fn writable(look: &Look, attributes: &[AttributeInfo]) -> Look {
    let mut look = fitted(look, attributes).0;
    let written = |filter: Filter| {
        if filter.condition != Condition::AnyOf(Vec::new()) {
            return vec![filter];
        }
        let info = info_of(&filter.attribute, attributes);
        match info.map(|info| &info.kind) {
            _ if filter.negate => Vec::new(),
            Some(AttributeKind::Category { labels }) => keeping_none(&filter.attribute, labels.first()).into(),
            _ => keeping_none(&filter.attribute, None).into(),
        }
    };
    look.filters = look.filters.into_iter().flat_map(written).collect();
    look
}

/// Two filters that nothing passes together. `label` is any category of the attribute, if it has some.
pub(crate) fn keeping_none(attribute: &str, label: Option<&String>) -> [Filter; 2] {
    let condition = Condition::AnyOf(vec![label.map_or("0", String::as_str).into()]);
    [false, true].map(|negate| Filter { attribute: attribute.into(), condition: condition.clone(), negate })
}

/// Gives layers that are coloured by attributes of one name one scale, unless a layer has its own.
pub(super) fn share_scales(looks: &mut [Look], attributes: &[&[AttributeInfo]]) {
    type Group<'a> = Vec<(&'a mut ColorBy, &'a AttributeInfo)>;
    let mut groups: BTreeMap<(String, [bool; 2]), Group> = BTreeMap::new();
    for (look, attributes) in looks.iter_mut().zip(attributes) {
        let Some(by) =
            look.color.as_mut().filter(|by| by.range.is_none() && by.order.is_empty() && by.classes.is_none())
        else {
            continue;
        };
        if let Some(info) = info_of(&by.attribute, attributes) {
            groups.entry((info.name.to_lowercase(), [info.labels().is_some(), by.log])).or_default().push((by, info));
        }
    }
    for mut group in groups.into_values().filter(|group| group.len() > 1) {
        // A layer with no values has no say.
        let layers = || group.iter().filter(|(_, info)| info.labels().is_some() || info.extremes.is_some());
        let ranges = layers().filter_map(|(by, info)| by.range_for(info));
        let (order, range) = match shared_order(layers().map(|layer| layer.1)).filter(|_| !group[0].0.log) {
            Some(order) => (order, None),
            None => (Vec::new(), ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])),
        };
        for (by, _) in &mut group {
            by.order.clone_from(&order);
            by.range = range;
        }
    }
}

/// All categories, as they first come, or all codes, rising. There is no order if any layer holds other numbers.
fn shared_order<'a>(infos: impl Iterator<Item = &'a AttributeInfo>) -> Option<Vec<String>> {
    let mut labels: Vec<&String> = Vec::new();
    let mut codes: Vec<Number> = Vec::new();
    for info in infos {
        match info.labels() {
            Some(own) => labels.extend(own),
            None if info.codes.is_empty() => return None,
            None => codes.extend(&info.codes),
        }
    }
    codes.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    codes.dedup();
    let mut seen = HashSet::new();
    labels.retain(|&label| seen.insert(label));
    Some(labels.into_iter().cloned().chain(codes.iter().map(Number::to_string)).collect())
}

pub(super) fn info_of<'a>(name: &str, attributes: &'a [AttributeInfo]) -> Option<&'a AttributeInfo> {
    find_name(attributes.iter().map(|info| &info.name), name).map(|place| &attributes[place])
}
