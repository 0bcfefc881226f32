// Trees of several depths that are built, walked and dropped beside one that stays.
const build = (depth) => (depth === 0 ? { left: null, right: null } : { left: build(depth - 1), right: build(depth - 1) });
const count = (tree) => (tree.left === null ? 1 : 1 + count(tree.left) + count(tree.right));
const kept = build(17);

function run() {
  let nodes = 0;
  for (const depth of [4, 8, 12, 16]) for (let i = 0; i < 1 << (16 - depth); i++) nodes += count(build(depth));
  return kept.left === null ? 0 : nodes;
}

measure(519_919, run, 519_919);
