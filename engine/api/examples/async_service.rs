//! A service on Tokio that compiles its handler once, and gives each request a fresh runtime with its own limits.

use std::time::Duration;
use tokio::task::JoinSet;
use windlass::{Engine, Error, Function, Module, Result, Runtime};

const HANDLER: &str = "
export default async function handle(path) {
    if (path == '/hog') return Array.from({ length: 1e9 }, (_, n) => [n]);
    const keys = path.slice(1).split('+');
    return (await Promise.all(keys.map(key => lookUp(key)))).join(' and ');
}";

/// Stands in for a database.
async fn look_up(key: String) -> Result<String> {
    tokio::time::sleep(Duration::from_millis(if key == "slow" { 60_000 } else { 5 })).await;
    match key.as_str() {
        "" => Err(Error::range_error("the key is empty")),
        _ => Ok(key.to_uppercase()),
    }
}

async fn serve(engine: Engine, handler: Module, path: &str) -> Result<String> {
    let mut rt = Runtime::builder(&engine).memory_limit(1 << 20).time_limit(Duration::from_secs(2)).build();
    rt.set_function("lookUp", look_up)?;
    let exports = rt.run_module_async(&handler).await?;
    let handle: Function = exports.get(&mut rt, "default")?;
    handle.call_async(&mut rt, (path,)).await
}

#[tokio::main]
async fn main() -> Result<()> {
    let engine = Engine::new();
    let handler = engine.compile_module("handler.js", HANDLER)?;
    let mut requests = JoinSet::new();
    for (path, expected) in [("/rope+oar", 200), ("/", 500), ("/slow", 504), ("/hog", 507)] {
        let response = serve(engine.clone(), handler.clone(), path);
        requests.spawn(async move {
            let (status, body) = match response.await {
                Ok(body) => (200, body),
                Err(error @ Error::TimeLimit) => (504, error.to_string()),
                Err(error @ Error::MemoryLimit) => (507, error.to_string()),
                Err(error) => (500, error.to_string()),
            };
            println!("{path}: {status} {body}");
            assert_eq!(status, expected);
        });
    }
    requests.join_all().await;
    Ok(())
}
