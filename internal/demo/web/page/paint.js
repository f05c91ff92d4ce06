// Plays the shapes that canvas_js.go recorded onto a 2D context.
"use strict";

globalThis.paintShapes = (() => {
  const family = getComputedStyle(document.documentElement).fontFamily;
  const aligns = ["left", "center", "right"];
  const colours = new Map();
  const glows = new Map();

  function colour(rgb) {
    if (!colours.has(rgb)) colours.set(rgb, "#" + rgb.toString(16).padStart(6, "0"));
    return colours.get(rgb);
  }

  // Stretching a small picture is cheaper than a new gradient for each glow.
  function glow(rgb) {
    if (!glows.has(rgb)) {
      const picture = document.createElement("canvas");
      picture.width = picture.height = 128;
      const context = picture.getContext("2d");
      context.fillStyle = context.createRadialGradient(64, 64, 0, 64, 64, 64);
      for (const [offset, alpha] of [[0, "ff"], [0.35, "80"], [0.7, "1c"], [1, "00"]]) {
        context.fillStyle.addColorStop(offset, colour(rgb) + alpha);
      }
      context.fillRect(0, 0, 128, 128);
      glows.set(rgb, picture);
    }
    return glows.get(rgb);
  }

  return (context, bytes, count, joinedTexts) => {
    const words = new Uint32Array(bytes.buffer, 0, count);
    const floats = new Float32Array(bytes.buffer, 0, count);
    const texts = joinedTexts.split("\0").values();
    let at = 0;
    const next = () => floats[at++];
    const path = () => {
      for (let left = next(); left > 0; left--) context.lineTo(next(), next());
    };

    context.clearRect(0, 0, context.canvas.width, context.canvas.height);
    context.lineJoin = "round";
    context.textBaseline = "middle";
    while (at < count) {
      const shape = words[at++];
      const paint = words[at++];
      const rgb = paint >>> 8;
      context.globalAlpha = (paint & 255) / 255;
      context.beginPath();
      switch (shape) {
        case 0: // fill
          context.fillStyle = colour(rgb);
          path();
          context.fill();
          break;
        case 1: // stroke
          context.strokeStyle = colour(rgb);
          context.lineCap = "round";
          context.lineWidth = next();
          path();
          context.stroke();
          break;
        case 2: // arc
          context.strokeStyle = colour(rgb);
          context.lineCap = "butt";
          context.lineWidth = next();
          context.arc(next(), next(), next(), next(), next());
          context.stroke();
          break;
        case 3: { // glow
          const x = next(), y = next(), radius = next();
          context.drawImage(glow(rgb), x - radius, y - radius, 2 * radius, 2 * radius);
          break;
        }
        case 4: // text
          context.fillStyle = colour(rgb);
          context.font = `600 ${Math.round(next())}px ${family}`;
          context.textAlign = aligns[next()];
          context.fillText(texts.next().value, next(), next());
          break;
      }
    }
  };
})();
