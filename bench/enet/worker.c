// ENet's worker. Its roles, arguments and lines are those of load.go and stream.go.
#define _GNU_SOURCE
#include <enet/enet.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { TICK_RATE = 60, DRAIN_TICKS = 3 * TICK_RATE, UP_SIZE = 32, DOWN_SIZE = 200, MESSAGE_SIZE = 32, KERNEL_BUFFER = 4 << 20 };
static const int64_t SECOND = 1000000000, POLL_INTERVAL = 1000000;

static int clients, warm_up, ticks;

static void require(int holds, const char *otherwise) {
  if (!holds) {
    fprintf(stderr, "enet: %s\n", otherwise);
    exit(1);
  }
}

static int64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * SECOND + t.tv_nsec;
}

static void sleep_until(int64_t at) {
  struct timespec t = {at / SECOND, at % SECOND};
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, NULL);
}

static int64_t cpu_used(void) {
  struct rusage r;
  getrusage(RUSAGE_SELF, &r);
  return (r.ru_utime.tv_sec + r.ru_stime.tv_sec) * SECOND + (r.ru_utime.tv_usec + r.ru_stime.tv_usec) * 1000;
}

static ENetHost *open_host(int peers) {
  ENetAddress address = {0};
  enet_address_set_host_ip(&address, "127.0.0.1");
  ENetHost *host = enet_host_create(&address, peers, 1, 0, 0);
  require(host != NULL, "cannot open a socket");
  enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, KERNEL_BUFFER);
  enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, KERNEL_BUFFER);
  return host;
}

static ENetHost *open_server(void) {
  ENetHost *server = open_host(clients);
  printf("127.0.0.1:%d\n", server->address.port);
  return server;
}

// Reads an address from the parent, and connects every client to it.
static ENetHost **open_clients(void) {
  char line[64];
  ENetAddress to;
  require(fgets(line, sizeof line, stdin) && sscanf(line, "127.0.0.1:%hu", &to.port) == 1, "no address was given");
  enet_address_set_host_ip(&to, "127.0.0.1");
  ENetHost **hosts = calloc(clients, sizeof *hosts);
  require(hosts != NULL, "out of memory");
  for (int i = 0; i < clients; i++) {
    hosts[i] = open_host(1);
    require(enet_host_connect(hosts[i], &to, 1, 0) != NULL, "cannot connect");
  }
  return hosts;
}

// Services the host until it has no more events, which also sends what is due.
static void service(ENetHost *host, void (*deliver)(const ENetPacket *)) {
  ENetEvent event;
  int result;
  while ((result = enet_host_service(host, &event, 0)) > 0) {
    require(event.type != ENET_EVENT_TYPE_DISCONNECT, "a connection was lost");
    if (event.type == ENET_EVENT_TYPE_CONNECT) {
      // A throttle that never closes drops no datagram and narrows no window.
      enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL, ENET_PEER_PACKET_THROTTLE_SCALE, 0);
      enet_peer_timeout(event.peer, 0, 60000, 60000);
    } else {
      deliver(event.packet);
      enet_packet_destroy(event.packet);
    }
  }
  require(result == 0, "a socket failed");
}

static long long received;

static void count_up(const ENetPacket *p) { received += p->dataLength == UP_SIZE; }
static void count_down(const ENetPacket *p) { received += p->dataLength == DOWN_SIZE && p->data[0] == 1; }

static void serve_load(void) {
  ENetHost *server = open_server();
  enet_uint8 payload[DOWN_SIZE] = {0};
  int64_t start = now(), cpu_before = 0;
  for (int64_t tick = 1, phase = -warm_up - 1;; tick++) {
    if (phase == 0) {
      received = 0;
      cpu_before = cpu_used();
    } else if (phase == ticks) {
      printf("%lld 0 %lld\n", (long long)(cpu_used() - cpu_before), received);
    }
    payload[0] = phase >= 0 && phase < ticks;
    sleep_until(start + tick * SECOND / TICK_RATE);
    // Queued first, the payloads share their datagrams with acknowledgements and pings.
    enet_host_broadcast(server, 0, enet_packet_create(payload, DOWN_SIZE, 0));
    service(server, count_up);
    phase += server->connectedPeers == (size_t)clients;
  }
}

static void make_load(void) {
  ENetHost **hosts = open_clients();
  enet_uint8 payload[UP_SIZE] = {0};
  struct pollfd parent = {.fd = 0, .events = POLLIN};
  for (int64_t start = now(), tick = 1; poll(&parent, 1, 0) == 0; tick++) {
    sleep_until(start + tick * SECOND / TICK_RATE);
    for (int i = 0; i < clients; i++) {
      enet_host_broadcast(hosts[i], 0, enet_packet_create(payload, UP_SIZE, 0));
      service(hosts[i], count_down);
    }
  }
  printf("%lld\n", received);
}

struct message {
  uint32_t client, number;
  int64_t sent_at;
  uint8_t measured, padding[MESSAGE_SIZE - 17];
};

static uint32_t *expected;
static int64_t *delays;

static void time_message(const ENetPacket *p) {
  struct message m;
  require(p->dataLength == sizeof m, "a message of the wrong size arrived");
  memcpy(&m, p->data, sizeof m);
  require(m.client < (uint32_t)clients && m.number == expected[m.client]++, "a message arrived out of turn");
  if (m.measured) delays[received++] = now() - m.sent_at;
}

static void stream(void) {
  ENetHost *server = open_server(), **hosts = open_clients();
  long long total = (long long)clients * ticks;
  uint32_t *sent = calloc(clients, sizeof *sent);
  expected = calloc(clients, sizeof *expected);
  delays = calloc(total, sizeof *delays);
  require(sent && expected && delays, "out of memory");
  int64_t start = now(), tick = 0;
  for (int phase = -warm_up - 1; received < total && phase < ticks + DRAIN_TICKS; sleep_until(now() + POLL_INTERVAL)) {
    int due = now() >= start + tick * SECOND / TICK_RATE, open = 0;
    for (int i = 0; i < clients; i++) {
      if (due && hosts[i]->connectedPeers > 0) {
        struct message m = {.client = i, .number = sent[i]++, .sent_at = now(), .measured = phase >= 0 && phase < ticks};
        enet_host_broadcast(hosts[i], 0, enet_packet_create(&m, sizeof m, ENET_PACKET_FLAG_RELIABLE));
        open++;
      }
      service(hosts[i], time_message);
    }
    service(server, time_message);
    tick += due;
    if (open == clients && server->connectedPeers == (size_t)clients) {
      if (++phase == 0) puts("start");
      if (phase == ticks) puts("stop");
    }
  }
  for (long long i = 0; i < received; i++) printf("%lld ", (long long)delays[i]);
  puts("");
}

int main(int argc, char **argv) {
  require(argc == 5, "give a role, and counts of clients, warm-up ticks and measured ticks");
  require(enet_initialize() == 0, "cannot initialise");
  setvbuf(stdout, NULL, _IOLBF, 0);
  clients = atoi(argv[2]), warm_up = atoi(argv[3]), ticks = atoi(argv[4]);
  if (strcmp(argv[1], "server") == 0) serve_load();
  else if (strcmp(argv[1], "clients") == 0) make_load();
  else stream();
  return 0;
}
