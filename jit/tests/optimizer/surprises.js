// Assumptions of the passes.

run("an object that escapes in mid-loop", (i) => {
  const o = { a: 0, b: { c: 1 } };
  for (let k = 0; k < 5; k++) {
    o.b.c += o.a += k * (i > 50 ? 0.5 : 1);
    if (i % 7 === 6 && k === 3) kept = o.b;
  }
  return [o.a, o.b.c, kept === o.b];
});

run("objects that trade places", (i) => {
  let p = { x: 1 }, q = { x: 2 };
  for (let k = 0; k < i % 5; k++, p.x += k) [p, q] = [q, p];
  return p.x * 100 + q.x;
});

run("a cycle built in a loop", (i) => {
  const o = { next: null, v: 0 };
  for (let k = 0; k < 4; k++, o.v++) o.next = { v: k + (o.next ? o.next.v : 0), up: o };
  return o.next.v + o.next.up.v + (i > 55 ? "s" : 1);
});

run("a closure that sometimes outlives its iteration", (i) => {
  let later, sum = 0;
  for (let k = 0; k < 4; k++) {
    const add = () => (sum += k);
    add();
    if (k === i % 6) later = add;
  }
  return later?.() ?? sum;
});

run("shapes that differ by path", (i) => {
  const o = { a: 1 };
  if (i & 1) o.b = 2;
  for (let k = 0; k < 3; k++) if (k === i % 4) o.c = k;
  return [Object.keys(o), o.b, o.c];
});

run("a literal whose elements widen", (i) => {
  const a = [1, i > 40 ? 1.5 : i, 3];
  a[2] = i > 50 ? "x" : 2;
  if (i > 45) a.push(4);
  const [x, y, z, w = 8] = a;
  return x + y * a[1] + z + w + a.pop() + a.length;
});

run("a store before a throw", (i) => {
  const o = { v: 0 };
  try {
    try {
      o.v = i % 9 === 8 ? null.x : 2;
    } finally {
      o.v += 10;
    }
  } catch {
    o.v += 100;
  }
  return o.v;
});

run("changed arguments", (i) => {
  const sum = (a, b, ...rest) => a + b + rest.length;
  function pass() {
    arguments[0] = i;
    return sum.apply(null, arguments);
  }
  return pass(1, 2, 3) + pass(1, i > 50 ? "a" : 2);
});

run("typed elements at their limits", (i) => {
  const words = new Uint32Array([-i]), clamped = new Uint8ClampedArray(2);
  clamped[0] = i * 7 - 50;
  clamped[1] = i > 50 ? i + 0.5 : i;
  return [words[0] + words[i % 6], words[0] >>> 1, clamped[0], clamped[1]];
});

run("counters that leave their range", (i) => {
  const a = [1, 2, 3];
  let sum = 0;
  for (let k = 2147483640 + (i > 50 ? 5 : 0), n = 0; n < 5; n++, k++) sum = k;
  for (let k = a.length - (i > 52 ? 0 : 1); k >= -(i > 55); k--) sum += a[k];
  return sum;
});

run("loads that only a test makes safe", (i) => {
  const o = i > 50 ? null : { a: [1, 2] }, a = i > 53 ? [] : [5];
  let sum = 0;
  for (let k = 0; k < 3 && o !== null; k++) sum += o.a[1];
  for (let k = 0; k < 3 && a.length > 0; k++) sum += k === 1 ? a.pop() : a[0];
  return sum;
});

run("a store through another name", (i) => {
  const a = (kept = { x: 1 }), b = i % 3 ? a : { x: 1 };
  let sum = 0;
  for (let k = 0; k < 3; k++, b.x++) sum += a.x;
  return sum;
});

run("a key deleted during enumeration", (i) => {
  const o = { a: 1, b: 2, c: 3 };
  let text = "";
  for (const key in o) {
    text += key + o[key];
    if (i > 50) delete o.c;
  }
  return text;
});

run("resumption inside nested loops", (i) => {
  function* steps() {
    const o = { v: 0 };
    for (let a = 0; a < 2; a++) for (let b = 0; b < 3; b++) o.v += yield o.v + a;
  }
  let sum = 0;
  for (let all = steps(), step; !(step = all.next(i > 50 ? 0.5 : 1)).done; ) sum += step.value;
  return sum;
});

run("one of two cells, which one path shares", (i) => {
  const spare = [i, 1];
  const pair = i & 1 ? [2, i] : i > 50 ? spare : [3, 4];
  pair[1] += i > 55 ? 0.5 : 1;
  return [pair[0] * pair[1], spare[1], pair === spare];
});

run("one of two cells, rebuilt at an exit", (i) => {
  const step = i & 1 ? { value: i, done: false } : { value: 0, done: true };
  step.value += i > 50 ? "s" : 1;
  if (i === 57) kept = step;
  return [step.value, step.done, kept === step];
});

run("a short list that is picked from", (i) => {
  const pick = (...all) => all[i > 50 ? i : i % 3];
  return pick(1, i > 40 ? "two" : 2.5, i);
});

run("a hash that starts as any number", (i) => {
  let hash = i > 50 ? [-0, 0.5, NaN, 2 ** 53, -1][i % 5] : 0x811c9dc5;
  for (let k = 0; k < (i % 4); k++) hash = Math.imul(hash ^ k, 16777619) >>> 0;
  return [hash, 1 / hash, hash | 0];
});

run("an unrolled loop that ends or overflows in each copy", (i) => {
  let sum = i > 50 ? 2 ** 31 - (i - 50) * 2 : 0, k = 0;
  for (; k < i % 9; k++) sum += k;
  return [sum, k];
});

run("an array that gets its first double in a loop", (i) => {
  const list = [1, 2, 3];
  kept = list;
  for (let k = 0; k < i % 4; k++) list[k] = k + 0.5;
  return [list.indexOf(1.5), list.includes(3), list];
});

run("a switch on variables and on names", (i) => {
  const [A, B, C, D, E, F, G] = [0, 1, 2, 3, -4, 500, 1];
  let n;
  switch (i > 55 ? i / 2 : [0, 1, 2, 3, -4, 500, 7][i % 7]) {
    case A: n = 1; break; case B: n = 2; break; case C: n = 3; break; case D: n = 4; break;
    case E: n = 5; break; case F: n = 6; break; case G: n = 7; break; default: n = 8;
  }
  switch (i > 40 ? ["a" + "dd".repeat(i & 1), "sub ".trim(), 0, null][i % 4] : ["add", "sub", "0", "x"][i % 4]) {
    case "add": return n + 10; case "sub": return n - 10; case "0": return -n; default: return n;
  }
});

run("a stored typeof at an exit", (i) => {
  const type = typeof [i, "s", null, run][i % 4];
  return (type === "object" ? 1 : 2) + (i > 50 ? type : 1);
});

run("an object that each iteration replaces, and some keep", (i) => {
  let now = { x: 1, y: 2 }, before = null;
  for (let k = 0; k < i % 7; k++) {
    if (i > 40 && k === 2) kept = now;
    if (i > 50) before = now;
    now = { x: now.y + (i === 58 ? "s" : k), y: now.x };
  }
  return [now.x, now.y, before?.x, kept === before, kept === now];
});

run("two variables that get the same new object", (i) => {
  let a = { n: 0 }, b = { n: 1 };
  for (let k = 0; k < i % 5; k++) {
    a.n += 10;
    a = b = { n: a.n + b.n };
  }
  return [a.n, b.n, a === b];
});
