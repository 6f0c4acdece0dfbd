// Package socket makes a server's sockets cheaper for a game's traffic: many small
// packets to many peers, with idle time in between. While they keep coming, a thread wakes
// once a millisecond for all of them. It does so only on Linux.
// On any system, it lets two protocols share a UDP socket.
//
// Its system calls never block, so it hides them from Go's scheduler. The first
// ordinary one after each idle spell wakes the runtime's monitor thread, which then
// polls every 20 µs: thousands of thread switches a second.
package socket
