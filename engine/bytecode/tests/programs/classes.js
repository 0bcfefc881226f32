function make(Base) {
  return class Point extends Base {
    #x = 0;
    constructor(y) {
      super();
      this.y = y;
    }
    get x() { return super.x + this.#x; }
  };
}
