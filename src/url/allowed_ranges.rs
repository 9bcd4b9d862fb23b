//! The ranges that `--allow-private` takes out of the private addresses. They describe the
//! machine's network, such as a VPN that answers every name from one range, so they hold for the
//! whole process.

use std::{net::IpAddr, sync::RwLock};

use ipnet::IpNet;

use crate::base::{Result, options::invalid};

static ALLOWED: RwLock<Vec<IpNet>> = RwLock::new(Vec::new());

/// Each is a CIDR range or one address.
pub fn allow_ranges(typed: &[String]) -> Result<()> {
    let parse = |text: &String| {
        let one_address = |_| text.parse::<IpAddr>().map(IpNet::from);
        text.parse().or_else(one_address).map_err(|_| {
            invalid("allowPrivate", "expected addresses or ranges, like 10.0.0.5,198.18.0.0/15")
        })
    };
    *ALLOWED.write().unwrap() = typed.iter().map(parse).collect::<Result<_>>()?;
    Ok(())
}

pub(super) fn is_allowed(ip: IpAddr) -> bool {
    ALLOWED.read().unwrap().iter().any(|range| range.contains(&ip))
}
