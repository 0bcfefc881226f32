// A variable's own register serves as an operand and as a destination only where no script can tell.
const fail = () => { throw new Error("no"); };
const pair = (a, b) => `${a} ${b}`;

(function () {
  let a = 1;
  console.log(a + (a = 5), pair(a, a++), a * [a = 2][0], a < (a = 3)); // expect: 6 5 5 12 true
  let o = { name: "first", f() { return this.name; } };
  console.log(o.f(o = { name: "second" }), o[(o = null, "name")]); // expect: first second
  let f = () => "old";
  console.log(f(f = () => "new"), f()); // expect: old new
  let x = 1;
  x += x += 2;
  x = x++;
  console.log(x); // expect: 4
})();

(function () {
  let x = "kept", zero = 0;
  x = zero || x;
  x = [...[1], x];
  x = { a: 1, ["b"]: x, [zero]: x };
  console.log(JSON.stringify(x)); // expect: {"0":[1,"kept"],"a":1,"b":[1,"kept"]}
  let y = "before";
  try { y = 1 && fail(); } catch { console.log(y); } // expect: before
  try { y = [...[1], fail()]; } catch { console.log(y); } // expect: before
  try { ({ y = fail() } = {}); } catch { console.log(y); } // expect: before
  try { y = early; } catch { console.log(y); } // expect: before
  let early;
  ({ y = y + "!" } = {});
  console.log(y); // expect: before!
})();

(function () {
  let source = { source: 1, other: 2 }, other;
  ({ source, other } = source);
  let value = 1;
  switch (value) {
    case (value = 2): console.log("changed"); break;
    case 1: console.log(source, other, value); // expect: 1 2 2
  }
  for (var key in { a: 1, b: 2 });
  for (var item of [3, 4]);
  console.log(key, item); // expect: b 4
})();

// An assignment that lies deeper than the generator cares to look.
console.log(Function("a", `return a + (${"1 + ".repeat(200)} (a = 1000))`)(1)); // expect: 1201

(function () {
  function* resumed() {
    let x = "before";
    try { x = yield; } catch { return x; }
  }
  const generator = resumed();
  generator.next();
  console.log(generator.throw("thrown").value); // expect: before
})();
