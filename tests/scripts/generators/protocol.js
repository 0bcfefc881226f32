// Values and exceptions cross a suspension in both directions.
const show = (result) => result.value + ":" + result.done;
function* sum() {
  return 1 + (yield "a") * (yield "b");
}
const adder = sum();
console.log([adder.next(9), adder.next(2), adder.next(3), adder.next()].map(show).join());
// expect: a:false,b:false,7:true,undefined:true

function* guarded() {
  try {
    yield 1;
  } catch (error) {
    yield "caught " + error;
  } finally {
    yield "cleanup";
  }
}
const thrown = guarded();
console.log([thrown.next(), thrown.throw("x"), thrown.return(7), thrown.next()].map(show).join());
// expect: 1:false,caught x:false,cleanup:false,7:true
console.log(show(guarded().return(3))); // expect: 3:true

function* outer() {
  yield "got " + (yield* sum());
}
const delegating = outer();
console.log([delegating.next(), delegating.next(4), delegating.next(5)].map(show).join());
// expect: a:false,b:false,got 21:false

const running = (function* () {
  try { running.next(); } catch (error) { yield error.name; }
})();
console.log(running.next().value); // expect: TypeError
