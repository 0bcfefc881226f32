// A growing list of records, each made amid about as much garbage. Some sites' objects all survive, and others' never.
const recent = new Array(16).fill(null);

function run() {
  const records = [];
  for (let i = 0; i < 300_000; i++) {
    const draft = (recent[i & 15] = { id: i, position: { x: i, y: 1 }, tags: [i, 2] });
    records.push({ id: draft.id, position: { x: draft.position.y, y: 2 }, tags: [draft.tags[1], 3] });
  }
  return records.reduce((sum, { position, tags }) => sum + position.x + tags[0], 0);
}

measure(300_000, run, 900_000);
