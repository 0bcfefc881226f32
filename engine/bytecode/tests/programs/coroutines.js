function* counter(step, unused) {
  for (let n = 0; ; n += step) yield n;
}
async function twice(f) {
  const first = await f();
  return first + (await f());
}
