use crate::{builder, failure, stressed};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use windlass::Serde;

#[derive(Serialize, Deserialize, PartialEq, Clone, Debug)]
enum Shape {
    Empty,
    Circle(f64),
    Line(u8, u8),
    Box { width: u8 },
}

#[derive(Serialize, Deserialize, PartialEq, Clone, Debug)]
#[serde(tag = "kind")]
enum Owner {
    Person { name: String },
}

#[derive(Serialize, Deserialize, PartialEq, Clone, Debug)]
struct Drawing {
    shapes: Vec<Shape>,
    layers: BTreeMap<i32, Option<char>>,
    #[serde(flatten)]
    owner: Owner,
}

#[test]
fn the_mapping_is_that_of_json() {
    let drawing = Drawing {
        shapes: vec![Shape::Empty, Shape::Circle(0.5), Shape::Line(1, 2), Shape::Box { width: 3 }],
        layers: BTreeMap::from([(-1, Some('x')), (2, None)]),
        owner: Owner::Person { name: "Åse".into() },
    };
    let mut rt = stressed();
    rt.set("drawing", Serde(&drawing)).unwrap();
    let text: String = rt.eval("JSON.stringify(drawing)").unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), json!(drawing));
    assert_eq!(rt.get::<Serde<Drawing>>("drawing").unwrap().0, drawing);
    assert_eq!(rt.get::<Serde<serde_json::Value>>("drawing").unwrap().0, json!(drawing));
}

#[test]
fn big_integers_and_odd_numbers_are_kept() {
    let (mut rt, numbers) = (stressed(), (u64::MAX, i128::MIN, f64::INFINITY, -0.0f64));
    rt.set("numbers", Serde(numbers)).unwrap();
    let Serde(read): Serde<(u64, i128, f64, f64)> = rt.get("numbers").unwrap();
    assert_eq!((read, read.3.is_sign_negative()), (numbers, true));
}

#[test]
fn a_cycle_is_an_error_and_sharing_is_not() {
    type Json = Serde<serde_json::Value>;
    let mut rt = builder().build();
    let message = failure::<Json>(&mut rt, "const ring = { next: [] }; ring.next.push(ring); ring");
    assert_eq!(message, "property next: element 0: the value contains itself");
    assert_eq!(rt.eval::<Json>("const leaf = [1]; [leaf, leaf]").unwrap().0, json!([[1], [1]]));
}

#[test]
fn errors_name_the_path() {
    let mut rt = builder().build();
    assert_eq!(
        failure::<Serde<Vec<Shape>>>(&mut rt, "['Empty', { Box: { width: 'wide' } }]"),
        "element 1: property Box: property width: invalid type: string \"wide\", expected u8"
    );
    assert_eq!(failure::<Serde<(u8,)>>(&mut rt, "[1, 2]"), "invalid length 2, expected fewer elements");
    assert_eq!(failure::<Serde<u8>>(&mut rt, "Math.abs"), "expected data, found function abs");
}

#[test]
fn unknown_fields_are_not_looked_into() {
    let read = builder().build().eval::<Serde<Shape>>("({ Box: { width: 1, parent: globalThis, draw() {} } })");
    assert_eq!(read.unwrap().0, Shape::Box { width: 1 });
}

/// Keeps what it is handed in a box for a while, as type-erasing crates do.
#[derive(PartialEq, Debug)]
struct Boxed(Vec<Boxed>);

impl serde::Serialize for Boxed {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut items = Box::new(std::hint::black_box(Box::new(serializer)).serialize_seq(None)?);
        self.0.iter().try_for_each(|item| std::hint::black_box(&mut items).serialize_element(item))?;
        *std::hint::black_box(Box::new(items.end()))
    }
}

impl<'de> serde::Deserialize<'de> for Boxed {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Boxed, D::Error> {
        Vec::deserialize(*std::hint::black_box(Box::new(deserializer))).map(Boxed)
    }
}

#[test]
fn boxed_serializers_lose_no_value() {
    fn tree(depth: u32) -> Boxed {
        Boxed((0..depth).map(tree).collect())
    }
    let mut rt = crate::stressed();
    let value = windlass::Value::new(&mut rt, Serde(tree(8))).unwrap();
    assert_eq!(value.to::<Serde<Boxed>>(&mut rt).unwrap().0, tree(8));
}
