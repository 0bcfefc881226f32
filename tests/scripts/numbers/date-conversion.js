// A date converts to its time value only for as long as nothing overrides that.
const early = new Date(1000), late = new Date(4000), own = new Date(4000);
own.valueOf = () => 1001;
console.log(late - early, own - early, early < late, typeof (early + 1));
// expect: 3000 1 true string
Date.prototype.valueOf = () => 7;
console.log(late - early, +late);
// expect: 0 7
