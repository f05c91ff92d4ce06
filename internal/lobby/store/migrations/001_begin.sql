-- Both SQLite and PostgreSQL run this. Times are milliseconds since 1970, flags
-- are 0 or 1, and a build is a game, a version and a schema with newlines between.

CREATE TABLE accounts (
  id       TEXT PRIMARY KEY,
  name     TEXT NOT NULL,
  username TEXT UNIQUE,
  password TEXT,         -- Argon2id, in the PHC string format
  subject  TEXT UNIQUE,  -- the game's own backend's name for the player
  created  BIGINT NOT NULL,
  revision BIGINT NOT NULL DEFAULT 1,
  changed  BIGINT NOT NULL DEFAULT 0,
  notice   TEXT NOT NULL DEFAULT '',
  -- An account is in at most one of each, which is why nobody is seated twice.
  party    TEXT,
  room     TEXT,
  ticket   TEXT,
  playing  TEXT,
  team     INTEGER NOT NULL DEFAULT 0,  -- these two are for the room
  ready    INTEGER NOT NULL DEFAULT 0,
  entered  BIGINT NOT NULL DEFAULT 0    -- the party or the room
);
CREATE INDEX accounts_changed ON accounts (changed);
CREATE INDEX accounts_party ON accounts (party) WHERE party IS NOT NULL;
CREATE INDEX accounts_room ON accounts (room) WHERE room IS NOT NULL;
CREATE INDEX accounts_ticket ON accounts (ticket) WHERE ticket IS NOT NULL;
CREATE INDEX accounts_playing ON accounts (playing) WHERE playing IS NOT NULL;

-- Only the SHA-256 of a token is kept.
CREATE TABLE tokens (
  hash    TEXT PRIMARY KEY,
  account TEXT NOT NULL,
  kind    TEXT NOT NULL,  -- session or device
  created BIGINT NOT NULL,
  expires BIGINT NOT NULL
);
CREATE INDEX tokens_account ON tokens (account);

-- When those who are in a party, a room or a queue were last heard of.
CREATE TABLE presence (account TEXT PRIMARY KEY, seen BIGINT NOT NULL);
CREATE INDEX presence_seen ON presence (seen);

-- When a source's guesses so far are within their rate.
CREATE TABLE guesses (source TEXT PRIMARY KEY, paid BIGINT NOT NULL);

CREATE TABLE parties (code TEXT PRIMARY KEY, leader TEXT NOT NULL, build TEXT NOT NULL);

CREATE TABLE rooms (
  code    TEXT PRIMARY KEY,
  owner   TEXT NOT NULL,
  build   TEXT NOT NULL,
  rules   TEXT NOT NULL,  -- JSON
  playing TEXT,
  -- These repeat what the list is filtered by.
  public  INTEGER NOT NULL,
  game    TEXT NOT NULL,
  version TEXT NOT NULL,
  mode    TEXT NOT NULL,
  region  TEXT NOT NULL,
  folded  TEXT NOT NULL,  -- the name, in lower case
  seats   INTEGER NOT NULL
);
CREATE INDEX rooms_listed ON rooms (public, game, code);

CREATE TABLE kicks (code TEXT NOT NULL, account TEXT NOT NULL, PRIMARY KEY (code, account));

CREATE TABLE tickets (
  id      TEXT PRIMARY KEY,
  queue   TEXT NOT NULL,
  build   TEXT NOT NULL,
  players INTEGER NOT NULL,
  rating  DOUBLE PRECISION NOT NULL,
  trips   TEXT NOT NULL,  -- JSON
  created BIGINT NOT NULL
);

CREATE TABLE matches (
  id         TEXT PRIMARY KEY,
  state      TEXT NOT NULL,  -- waiting, placed, running, lost or over
  build      TEXT NOT NULL,
  mode       TEXT NOT NULL,
  region     TEXT NOT NULL,
  terms      TEXT NOT NULL,  -- JSON
  rated      INTEGER NOT NULL,
  backfill   INTEGER NOT NULL,
  server     TEXT NOT NULL DEFAULT '',
  invite     TEXT NOT NULL DEFAULT '',
  web_invite TEXT NOT NULL DEFAULT '',
  charges    INTEGER NOT NULL DEFAULT 0,  -- how many of its server's have been heard
  created    BIGINT NOT NULL,
  ended      BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX matches_state ON matches (state, ended);
CREATE INDEX matches_server ON matches (server, state);

CREATE TABLE places (
  match_id TEXT NOT NULL,
  number   INTEGER NOT NULL,
  account  TEXT NOT NULL,
  name     TEXT NOT NULL,
  team     INTEGER NOT NULL,
  rating   DOUBLE PRECISION NOT NULL,
  gone     INTEGER NOT NULL DEFAULT 0,
  banned   INTEGER NOT NULL DEFAULT 0,  -- is why it is gone
  -- The rest is for matches that players host.
  seen     BIGINT NOT NULL,
  visit    BIGINT NOT NULL DEFAULT 0,
  nonce    TEXT NOT NULL DEFAULT '',
  handicap INTEGER NOT NULL DEFAULT -1,  -- as the first host, once the player has offered to be
  PRIMARY KEY (match_id, number)
);

-- Who hosts each match that players do.
CREATE TABLE reigns (
  match_id    TEXT PRIMARY KEY,
  epoch       BIGINT NOT NULL DEFAULT 0,
  host        TEXT NOT NULL DEFAULT '',
  visit       BIGINT NOT NULL DEFAULT 0,  -- the host's, when it took over
  heir        TEXT NOT NULL DEFAULT '',
  second_heir TEXT NOT NULL DEFAULT '',
  serial      BIGINT NOT NULL DEFAULT 0,
  visits      BIGINT NOT NULL DEFAULT 0,
  vacant      BIGINT NOT NULL DEFAULT 0,  -- since when it has waited for a host
  notice      TEXT NOT NULL DEFAULT ''
);

CREATE TABLE ratings (
  game    TEXT NOT NULL,
  queue   TEXT NOT NULL,
  account TEXT NOT NULL,
  mu      DOUBLE PRECISION NOT NULL,
  sigma   DOUBLE PRECISION NOT NULL,
  score   DOUBLE PRECISION NOT NULL,
  played  INTEGER NOT NULL,
  won     INTEGER NOT NULL,
  PRIMARY KEY (account, game, queue)
);
CREATE INDEX ratings_ladder ON ratings (game, queue, score);

CREATE TABLE servers (
  id       TEXT PRIMARY KEY,
  game     TEXT NOT NULL,
  build    TEXT NOT NULL,
  region   TEXT NOT NULL,
  probe    TEXT NOT NULL,
  capacity INTEGER NOT NULL,
  draining INTEGER NOT NULL,
  sequence BIGINT NOT NULL,
  seen     BIGINT NOT NULL
);

-- Which replica does a job, and until when.
CREATE TABLE leases (job TEXT PRIMARY KEY, holder TEXT NOT NULL, expires BIGINT NOT NULL);

-- Every ban there has been. Ids of bans and of cases sort by their age.
CREATE TABLE bans (
  id          TEXT PRIMARY KEY,
  account     TEXT NOT NULL,
  game        TEXT NOT NULL,  -- or empty, for every game
  reason      TEXT NOT NULL,
  since       BIGINT NOT NULL,
  ends        BIGINT NOT NULL,
  author      TEXT NOT NULL,
  match_id    TEXT NOT NULL,
  case_id     TEXT NOT NULL,
  evidence    TEXT NOT NULL,
  shown       INTEGER NOT NULL DEFAULT 1,  -- until its player has been told that it is over
  lifted      BIGINT NOT NULL DEFAULT 0,
  lifted_by   TEXT NOT NULL DEFAULT '',
  lift_reason TEXT NOT NULL DEFAULT ''
);
CREATE INDEX bans_account ON bans (account);
CREATE INDEX bans_ending ON bans (ends) WHERE shown = 1;

CREATE TABLE reviewers (
  game    TEXT NOT NULL,
  account TEXT NOT NULL,
  author  TEXT NOT NULL,
  since   BIGINT NOT NULL,
  PRIMARY KEY (game, account)
);

-- One for each match that has a case. The match's places are kept for as long as it is.
CREATE TABLE replays (
  match_id TEXT PRIMARY KEY,
  server   TEXT NOT NULL,
  state    TEXT NOT NULL,  -- awaited, ready or missing
  expires  BIGINT NOT NULL,
  notice   TEXT NOT NULL,
  bytes    BIGINT NOT NULL DEFAULT 0,  -- counted against the store from its first piece on
  sha256   TEXT NOT NULL DEFAULT '',
  pieces   BIGINT NOT NULL DEFAULT 0   -- so far
);
CREATE INDEX replays_expires ON replays (expires);
CREATE INDEX replays_dropped ON replays (match_id) WHERE state = 'missing' AND pieces > 0;

CREATE TABLE pieces (match_id TEXT NOT NULL, number BIGINT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (match_id, number));

CREATE TABLE cases (
  id         TEXT PRIMARY KEY,
  match_id   TEXT NOT NULL,
  account    TEXT NOT NULL,
  name       TEXT NOT NULL,
  player     BIGINT NOT NULL,
  game       TEXT NOT NULL,
  build      TEXT NOT NULL,
  mode       TEXT NOT NULL,
  opened     BIGINT NOT NULL,
  violations TEXT NOT NULL,  -- JSON
  verdict    TEXT NOT NULL DEFAULT '',
  closed     BIGINT NOT NULL DEFAULT 0,
  UNIQUE (match_id, account)
);
CREATE INDEX cases_listed ON cases (game, id);
CREATE INDEX cases_open ON cases (game, id) WHERE verdict = '';

CREATE TABLE votes (case_id TEXT NOT NULL, account TEXT NOT NULL, vote TEXT NOT NULL, PRIMARY KEY (case_id, account));
