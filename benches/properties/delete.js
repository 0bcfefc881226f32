// Deleting the newest property of a record, an older one, and the keys of a cache.
const keys = tabulate(500, (i) => "key" + i);

function run() {
  const cache = {};
  let sum = 0;
  for (let i = 0; i < keys.length; i++) {
    const user = { id: i, password: "secret", age: 30, session: 1 };
    delete user.session;
    if (i % 4 === 0) delete user.password;
    cache[keys[i]] = user;
    if (i >= 50) delete cache[keys[i - 50]];
    sum += "password" in user ? user.id : user.age;
  }
  return sum + Object.keys(cache).length;
}

measure(keys.length, run, 97550);
