// Every way out of a `try` passes through its `finally`, which may override it.
function overridden() {
  try { throw new Error("lost"); } finally { return "finally"; }
}
function kept() {
  let value = 1;
  try { return value; } finally { value = 2; }
}
console.log(overridden(), kept()); // expect: finally 1

const log = [];
outer: for (let i = 0; i < 3; i++) {
  try {
    for (;;) {
      try {
        if (i === 0) continue outer;
        if (i === 1) break;
        break outer;
      } finally {
        log.push("inner" + i);
      }
    }
    log.push("after" + i);
  } finally {
    log.push("outer" + i);
  }
}
console.log(log.join()); // expect: inner0,outer0,inner1,after1,outer1,inner2,outer2

// An error from the body wins over one from closing the iterator.
const hostile = { [Symbol.iterator]: () => ({ next: () => ({}), return() { throw "close"; } }) };
try {
  for (const _ of hostile) throw "body";
} catch (error) {
  console.log(error); // expect: body
}
