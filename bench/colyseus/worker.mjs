// The replication benchmark's worker for Colyseus. Its arguments are the rows, the
// clients, the rows in all their views together, and the ticks to warm up and to
// measure. It prints one line of JSON.
import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";

const [rowCount, clientCount, viewed, warmUp, ticks] = process.argv.slice(-5).map(Number);

// A server keeps a frame's first byte for its kind.
const start = 1;
Encoder.BUFFER_SIZE = 1 << 20;

// Coordinates are in centimetres, which is Sametick's precision here.
const Row = schema({ x: t.uint16(), y: t.uint16() }, "Row");
const World = schema({ rows: t.map(Row).view() }, "World");

const world = new World();
const encoder = new Encoder(world);
const rows = Array.from({ length: rowCount }, (_, i) => {
  const row = new Row({ x: i, y: 2 * i });
  world.rows.set(String(i), row);
  return row;
});

const clients = Array.from({ length: clientCount }, (_, c) => {
  const size = Math.floor((viewed * (c + 1)) / clientCount) - Math.floor((viewed * c) / clientCount);
  const first = Math.floor((rowCount * c) / clientCount);
  const sees = Array.from({ length: size }, (_, i) => (first + i) % rowCount);
  const view = new StateView();
  for (const i of sees) view.add(rows[i]);
  return { view, sees, decoder: new Decoder(new World()), frame: null };
});

function move() {
  for (const row of rows) {
    row.x = (row.x + 3) % 11500;
    row.y = (row.y + 4) % 11500;
  }
}

// patch makes the calls that a room's serializer makes for a state with views.
function patch() {
  const it = { offset: start };
  encoder.encode(it);
  const shared = it.offset;
  for (const client of clients) client.frame = encoder.encodeView(client.view, shared, it);
  encoder.discardChanges();
}

// check decodes the last frames, and returns how many rows they changed.
function check() {
  let changed = 0;
  for (const { decoder, frame, sees } of clients) {
    const got = () => decoder.state.rows;
    const before = sees.map((i) => got()?.get(String(i))?.x);
    decoder.decode(frame, { offset: start });
    if (got().size !== sees.length) throw new Error(`a client has ${got().size} rows, and its view ${sees.length}`);
    sees.forEach((i, n) => {
      const { x, y } = got().get(String(i));
      if (x !== rows[i].x || y !== rows[i].y) throw new Error(`a client has row ${i} at the wrong place`);
      if (x !== before[n]) changed++;
    });
  }
  return changed;
}

// run returns the microseconds of CPU time in patch.
function run(count) {
  let used = 0;
  for (let tick = 0; tick < count; tick++) {
    move();
    const before = process.cpuUsage();
    patch();
    const { user, system } = process.cpuUsage(before);
    used += user + system;
  }
  return used;
}

// The first frames bring the rows. Later ones hold whole values, so the last can be decoded alone.
patch();
const firstFrames = clients.map((client) => client.frame);
run(warmUp);
const used = run(ticks);
clients.forEach((client, c) => client.decoder.decode(firstFrames[c], { offset: start }));
const changed = check();

console.log(JSON.stringify({
  name: "colyseus",
  world_rows: rowCount,
  clients: clientCount,
  cpu_ms_per_tick: used / 1000 / ticks,
  rows_per_client: changed / clientCount,
  bytes_per_client: clients.reduce((sum, client) => sum + client.frame.length, 0) / clientCount,
}));
