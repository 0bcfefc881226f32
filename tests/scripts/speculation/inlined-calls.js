// A guard that fails inside an inlined call resumes with the right values and repeats no effect.
let effects = 0;
function inner(object, k) {
  effects++;
  return object.x + k;
}
const middle = (object, k) => k * 2 + inner(object, k + 1);
const outer = (object, k) => [k, middle(object, k), effects].join();
for (let i = 0; i < 100; i++) outer({ x: i }, i);
console.log(outer({ y: 0, x: 0.5 }, 3)); // expect: 3,10.5,101
console.log(outer({ get x() { effects += 10; return "s"; } }, 4)); // expect: 4,8s5,112

function guarded(object) {
  let stage = "start";
  try {
    stage = "call";
    inner(object, 1);
    stage = "done";
  } catch (error) {
    stage += " " + error.name;
  }
  return stage;
}
for (let i = 0; i < 100; i++) guarded({ x: i });
console.log(guarded(null), effects); // expect: call TypeError 213

// An object that never escaped is rebuilt once, however many names it has.
function temporary(k) {
  const box = { value: 1 };
  const holder = { box };
  box.value += k;
  holder.box.value += 1;
  return box.value + " " + (holder.box === box);
}
for (let i = 0; i < 100; i++) temporary(i);
console.log(temporary("x")); // expect: 1x1 true
