//! Tells whether a recorded call missed the real network, by the kernel's counters for a private one.

use std::fs;
use std::io;

const CURE: &str = "it tried to reach the network, but the case has a private one; record it with \
                    --isolate none, or mock it";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Misses {
    /// For another host, or for a name server on the loopback.
    outside: u64,
    /// The port may be a real server's, or one that the case opens later.
    refused: u64,
}

impl Misses {
    pub(super) fn so_far() -> Self {
        let read = |name| fs::read_to_string(format!("/proc/self/net/{name}")).unwrap_or_default();
        Self::parse(&read("snmp"), &read("snmp6"))
    }

    /// For IPv4 a line of names is followed by one of values. IPv6 has a line for each pair.
    fn parse(four: &str, six: &str) -> Self {
        let rows = Vec::from_iter(four.lines().map(str::split_whitespace));
        let four = rows
            .chunks_exact(2)
            .flat_map(|rows| rows[0].clone().zip(rows[1].clone()));
        let six = six.lines().filter_map(|line| line.split_once(' '));
        let mut misses = Self::default();
        for (name, value) in four.chain(six) {
            let count = value.trim().parse().unwrap_or(0);
            match name {
                "OutNoRoutes" | "Ip6OutNoRoutes" | "NoPorts" | "Udp6NoPorts" => {
                    misses.outside += count;
                }
                "AttemptFails" => misses.refused += count,
                _ => {}
            }
        }
        misses
    }

    /// For a call that began with these and has ended with `status`: an error if it failed for want
    /// of the network, or else whether it may have.
    pub(super) fn judge(self, now: Self, status: u8) -> io::Result<bool> {
        let went_outside = now.outside > self.outside;
        match status {
            0 => Ok(went_outside),
            _ if went_outside => Err(io::Error::other(CURE)),
            _ => Ok(now.refused > self.refused),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Misses;

    #[test]
    fn a_call_without_a_route_is_refused_if_it_failed_and_doubted_if_not() {
        let four = "Ip: Forwarding OutNoRoutes\nIp: 2 3\nTcp: MaxConn AttemptFails\nTcp: -1 7\n";
        let now = Misses::parse(four, "Ip6InReceives   \t9\nIp6OutNoRoutes   \t1\n");
        assert_eq!((now.outside, now.refused), (4, 7));
        assert!(Misses::default().judge(now, 6).is_err());
        assert!(Misses::default().judge(now, 0).unwrap());
        assert!(!now.judge(now, 1).unwrap());
    }
}
