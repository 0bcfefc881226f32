// `JSON.parse` of a list of records.
function prepare(n) {
  const record = (i) => ({ id: i, name: "user " + i, score: i / 8, tags: ["a", "b\n"], address: { zip: scramble(i) } });
  const text = JSON.stringify(tabulate(n, record));
  return () => {
    const records = JSON.parse(text);
    return records.length + records[n - 1].address.zip;
  };
}

measureSizes(prepare, { small: [10, 40253], large: [10_000, 384209] });
