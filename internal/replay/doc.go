// Package replay records a match to a file, and plays, describes and verifies
// such files. docs/formats.md gives the format, which must not change.
//
// The parts, from the bytes up:
//
//   - An image is a State as encoded rows, and a film is an image that takes patches.
//   - A reel moves a film through a File's ticks. None of these needs the game.
//   - A stage is a World of the game, which is set from a reel.
//   - A Playback blends between stages. Its lens rebuilds what one player was shown.
//   - A verifier reruns Step on a stage. While recording, a witness keeps what SeenBy
//     told Step, and in the rerun an oracle gives the same answers.
package replay
