// The trace as columns, with an entry for each event. A lane's events are together and in order of time.

const NONE = 0xffffffff;
const [CALL, BUILD, KERNEL, TRANSFER, COMMAND, CHILD] = [0, 1, 2, 3, 4, 5];
const CATEGORY_BITS = 7, FAILED = 8, UNTIMED = 16;

async function unpack(name) {
  const element = document.getElementById("data-" + name);
  const text = atob(element.textContent), bytes = new Uint8Array(text.length);
  element.remove();
  for (let at = 0; at < bytes.length; ++at) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/** The first place from `low` on at which `isPast` holds, or `high`. */
function bisect(low, high, isPast) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle; else low = middle + 1;
  }
  return low;
}

/** Running totals, so that any range of events is summed at once. */
function runningTotal(Type, count, valueOf) {
  const totals = new Type(count + 1);
  for (let event = 0; event < count; ++event) totals[event + 1] = totals[event] + valueOf(event);
  return totals;
}

class Trace {
  static async load() {
    const columns = {gap: Float64Array, duration: Float64Array, sinceQueued: Float32Array, sinceSubmitted: Float32Array,
                     name: Uint32Array, arguments: Uint32Array, cause: Uint32Array, shape: Uint32Array,
                     flags: Uint8Array, argumentTexts: Uint8Array};
    const parts = JSON.parse(new TextDecoder().decode(await unpack("description")));
    await Promise.all(Object.entries(columns).map(async ([name, Type]) => parts[name] = new Type(await unpack(name))));
    return new Trace(parts);
  }

  constructor(parts) {
    Object.assign(this, parts);
    this.count = this.gap.length;
    this.start = runningTotal(Float64Array, this.count, event => this.gap[event]).subarray(1);
    this.busyBefore = runningTotal(Float64Array, this.count, event => this.duration[event]);
    this.failuresBefore = runningTotal(Uint32Array, this.count, event => this.flags[event] & FAILED ? 1 : 0);
    this.first = this.lanes.reduce((time, lane) => Math.min(time, this.start[lane.begin]), this.count ? Infinity : 0);
    this.last = this.lanes.reduce((time, lane) => Math.max(time, this.end(lane.end - 1)), this.first + 1);
    this.textStarts = [0];
    for (let at = 0; (at = this.argumentTexts.indexOf(10, at) + 1) > 0;) this.textStarts.push(at);

    // What each event caused, as linked lists.
    this.firstEffect = new Uint32Array(this.count).fill(NONE);
    this.nextEffect = new Uint32Array(this.count).fill(NONE);
    for (let event = this.count; event-- > 0;) {
      if (this.cause[event] === NONE) continue;
      this.nextEffect[event] = this.firstEffect[this.cause[event]];
      this.firstEffect[this.cause[event]] = event;
    }
  }

  end(event) { return this.start[event] + this.duration[event]; }
  category(event) { return this.flags[event] & CATEGORY_BITS; }
  nameOf(event) { return this.names[this.name[event]]; }
  laneOf(event) { return this.lanes[bisect(0, this.lanes.length, lane => this.lanes[lane].end > event)]; }
  /** The lane's first event that has not ended before `time`. */
  reaching(lane, time) { return bisect(lane.begin, lane.end, event => this.end(event) >= time); }

  /** How long the lane has been busy by `time`. */
  busyUntil(lane, time) {
    const event = this.reaching(lane, time);
    return this.busyBefore[event] + (event < lane.end ? Math.max(time - this.start[event], 0) : 0);
  }

  effectsOf(event, most = Infinity) {
    const effects = [];
    for (let next = this.firstEffect[event]; next !== NONE && effects.length < most; next = this.nextEffect[next])
      effects.push(next);
    return effects;
  }

  argumentsOf(event) {
    const [from, to] = this.textStarts.slice(this.arguments[event], this.arguments[event] + 2);
    const text = new TextDecoder().decode(this.argumentTexts.subarray(from, to));
    try {
      return JSON.parse(text);
    } catch {
      return {damaged: text};
    }
  }

  /** The event for which `accepts` holds and `score` is highest, or NONE. */
  best(accepts, score = event => this.duration[event]) {
    let found = NONE;
    for (let event = 0; event < this.count; ++event)
      if (accepts(event) && (found === NONE || score(event) > score(found))) found = event;
    return found;
  }

  /** Running totals of the events that have `query` in their name or arguments, in any case. */
  search(query) {
    const pattern = new RegExp(query.replace(/[^\w\s]/g, letter => letter < "\x7f" ? "\\" + letter : letter), "i");
    const byName = this.names.map(name => pattern.test(name));
    this.decodedTexts ??= new TextDecoder().decode(this.argumentTexts).split("\n");
    const byArguments = Uint8Array.from(this.decodedTexts, text => pattern.test(text));
    return runningTotal(Uint32Array, this.count, event => byName[this.name[event]] | byArguments[this.arguments[event]]);
  }
}
