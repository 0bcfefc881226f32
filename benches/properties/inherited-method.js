// Calls of methods found one and three prototypes up.
class Entity {
  constructor(id) { this.id = id; }
  key() { return this.id & 255; }
}
class Actor extends Entity {}
class Player extends Actor {
  constructor(id) { super(id); this.level = id % 10; }
  power(boost) { return this.level * boost; }
}
const players = tabulate(1000, (i) => new Player(i));

function run() {
  let sum = 0;
  for (let i = 0; i < players.length; i++) sum += players[i].key() + players[i].power(3);
  return sum;
}

measure(players.length, run, 138216);
