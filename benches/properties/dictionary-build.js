// An object as a table of word counts.
const words = tabulate(2000, (i) => "word" + (scramble(i) % 500));

function run() {
  const counts = {};
  for (let i = 0; i < words.length; i++) counts[words[i]] = (counts[words[i]] || 0) + 1;
  return counts[words[0]] * 100 + counts[words[1999]];
}

measure(words.length, run, 603);
