//! `console.table`: a row for each property or entry, and a column for each key that the rows have.

use super::text::{Paint, width};
use super::{InspectOptions, Inspector};
use crate::convert::{copy_text, count_copy, pairs_of};
use crate::vm::object::PLAIN;
use crate::vm::{Key, List, Object, Result, Value, Vm};
use std::collections::HashMap;

#[derive(Default)]
struct Table {
    headings: Vec<String>,
    /// Each row's cells by column.
    rows: Vec<HashMap<usize, String>>,
    columns: HashMap<String, usize>,
}

impl Table {
    fn column(&mut self, heading: &str) -> usize {
        *self.columns.entry(heading.into()).or_insert_with(|| {
            self.headings.push(heading.into());
            self.headings.len() - 1
        })
    }

    fn set(&mut self, row: usize, heading: &str, text: String) {
        let column = self.column(heading);
        self.rows.resize_with(self.rows.len().max(row + 1), HashMap::new);
        self.rows[row].insert(column, text);
    }

    fn draw(self, vm: &mut Vm) -> Result<String> {
        let mut widths: Vec<usize> = self.headings.iter().map(|heading| width(heading)).collect();
        self.rows.iter().flatten().for_each(|(&column, cell)| widths[column] = widths[column].max(width(cell)));
        count_copy(vm, (widths.iter().sum::<usize>() + 5 * widths.len()).saturating_mul(self.rows.len()))?;
        let rule = |[left, middle, right]: [&str; 3]| {
            [left, &widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle), right].concat()
        };
        let line = |cells: &HashMap<usize, String>| {
            let cell = |(column, room): (usize, &usize)| {
                let text = cells.get(&column).map_or("", String::as_str);
                format!("│ {text}{} ", " ".repeat(room - width(text)))
            };
            widths.iter().enumerate().map(cell).collect::<String>() + "│"
        };
        let mut lines =
            vec![rule(["┌", "┬", "┐"]), line(&self.headings.into_iter().enumerate().collect()), rule(["├", "┼", "┤"])];
        lines.extend(self.rows.iter().map(line).chain([rule(["└", "┴", "┘"])]));
        Ok(lines.join("\n"))
    }
}

fn cell(vm: &mut Vm, value: Value, options: InspectOptions) -> Result<String> {
    let record = value.as_object().filter(|object| object.is(vm, &PLAIN));
    let is_wide = record.map(|object| object.ordinary_own_keys(vm)).transpose()?.is_some_and(|keys| keys.len() > 2);
    let mut inspector = Inspector::new(vm, InspectOptions { depth: 0, ..options });
    (inspector.width, inspector.max_elements) = (usize::MAX, 3);
    if let Some(object) = record.filter(|_| is_wide) {
        return inspector.form(object).map(|form| inspector.paint(Paint::Cyan, form.summary));
    }
    inspector.value(value)
}

fn heading(vm: &mut Vm, key: Key) -> Result<String> {
    key.to_value(vm).to_string(vm).and_then(|name| copy_text(vm, name))
}

/// `only` lists the columns to show, as an array of keys.
pub(crate) fn table(vm: &mut Vm, data: Object, only: Value, options: InspectOptions) -> Result<String> {
    let mut table = Table::default();
    if let Some(pairs) = pairs_of(vm, data)? {
        let headings = if data.class(vm).name == "Map" { &["Key", "Values"][..] } else { &["Values"] };
        for (row, pair) in pairs.values().chunks(2).enumerate() {
            table.set(row, "(iteration index)", cell(vm, row.into(), options)?);
            for (heading, &value) in headings.iter().zip(pair) {
                table.set(row, heading, cell(vm, value, options)?);
            }
        }
        return table.draw(vm);
    }
    table.column("(index)");
    let wanted = if only.is_object() { only.to_arguments(vm)? } else { List::new() };
    for &name in wanted.iter() {
        table.column(&name.to_key(vm).and_then(|key| heading(vm, key))?);
    }
    let (is_name, mut primitives) = (|_: &Vm, key: Key| key.as_symbol().is_none(), vec![]);
    data.for_each_enumerable(vm, is_name, |vm, key, item| {
        let row = table.rows.len();
        table.set(row, "(index)", heading(vm, key)?);
        let Some(item) = item.as_object() else {
            return cell(vm, item, options).map(|text| primitives.push((row, text)));
        };
        item.for_each_enumerable(vm, is_name, |vm, key, value| {
            let heading = heading(vm, key)?;
            if !only.is_object() || table.columns.contains_key(&heading) {
                table.set(row, &heading, cell(vm, value, options)?);
            }
            Ok(())
        })
    })?;
    primitives.into_iter().for_each(|(row, text)| table.set(row, "Values", text));
    table.draw(vm)
}
