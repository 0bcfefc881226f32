// Removing duplicates and testing membership, with numbers and with objects.
function prepare(n) {
  const numbers = tabulate(n, (i) => scramble(i) % n);
  const objects = tabulate(n, (id) => ({ id }));
  return () => {
    const distinct = new Set(numbers);
    const seen = new Set();
    for (const number of distinct) seen.add(objects[number]);
    let sum = 0;
    for (const object of objects) if (seen.has(object)) sum += object.id & 7;
    return sum;
  };
}

measureSizes(prepare, { small: [50, 110], large: [50_000, 110295] });
