//! An editor that loads plugins. Each has a runtime of its own, registers callbacks, and cannot harm the others.

use std::time::Duration;
use windlass::{Context, Engine, Function, Instance, Result, Runtime};

const PLUGINS: [(&str, &str); 4] = [
    ("trim.js", "import { onSave } from 'editor'; onSave(doc => { doc.text = doc.text.trim() })"),
    ("spin.js", "import { onSave } from 'editor'; onSave(doc => { for (;;); })"),
    ("typo.js", "import { onSave } from 'editor';\nonSave(function sign(doc) { doc.apend('!') })"),
    ("count.js", "import { onSave } from 'editor'; onSave(doc => doc.append(` (${doc.wordCount} words)`))"),
];

#[windlass::class]
struct Document {
    #[js(get, set)]
    text: String,
}

#[windlass::class]
impl Document {
    #[js(get)]
    fn word_count(&self) -> usize {
        self.text.split_whitespace().count()
    }

    fn append(&mut self, text: &str) {
        self.text += text;
    }
}

#[derive(Default)]
struct Callbacks(Vec<Function>);

fn load(engine: &Engine, name: &str, source: &str) -> Result<Runtime> {
    let on_save = |cx: &mut Context, callback: Function| cx.data_mut::<Callbacks>().unwrap().0.push(callback);
    let mut rt = Runtime::builder(engine)
        .memory_limit(8 << 20)
        .module("editor", move |cx, exports| exports.set_function(cx, "onSave", on_save))
        .time_limit(Duration::from_millis(250))
        .build();
    rt.set_data(Callbacks::default());
    rt.eval_module(name, source)?;
    Ok(rt)
}

fn save(plugin: &mut Runtime, text: &str) -> Result<String> {
    let document = Instance::new(plugin, Document { text: text.into() })?;
    for callback in plugin.data::<Callbacks>().unwrap().0.clone() {
        callback.call::<()>(plugin, (&document,))?;
    }
    document.with(plugin, |document, _| document.text.clone())
}

fn main() -> Result<()> {
    let (engine, mut text) = (Engine::new(), String::from("  Haul away  "));
    for (name, source) in PLUGINS {
        match save(&mut load(&engine, name, source)?, &text) {
            Ok(changed) => text = changed,
            Err(error) => println!("{name} failed: {error}"),
        }
    }
    println!("{text}");
    assert_eq!(text, "Haul away (2 words)");
    Ok(())
}
