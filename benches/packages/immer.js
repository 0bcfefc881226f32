// Edits frozen state through proxies, and undoes every edit with its patches.
import { applyPatches, enableMapSet, enablePatches, produceWithPatches } from "immer";
import { digest } from "../drivers/digest.js";

enableMapSet();
enablePatches();

const show = ({ tasks, owners }) => digest(JSON.stringify([tasks, [...owners]]));
let state = { tasks: Array.from({ length: 100 }, (_, id) => ({ id, done: false, notes: [] })), owners: new Map() };
const undo = [];
console.log(show(state));
for (let step = 0; step < 1000; step++) {
  const [next, , inverse] = produceWithPatches(state, (draft) => {
    const task = draft.tasks[(step * 37) % draft.tasks.length];
    task.done = !task.done;
    task.notes.push(`step ${step}`);
    draft.owners.set(`owner${step % 20}`, { task: task.id });
    if (step % 100 === 0) draft.tasks.splice(3, 1);
  });
  state = next;
  undo.push(inverse);
}
console.log(`${show(state)}, frozen ${Object.isFrozen(state.tasks[0].notes)}`);
console.log(show(undo.reduceRight((current, patches) => applyPatches(current, patches), state)));
