// A worker's timer keeps its pace in a hidden tab.
setInterval(() => postMessage(0), 33);
