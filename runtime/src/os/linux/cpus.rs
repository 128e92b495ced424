//! How much processor the process may use.

use super::syscall;
use alloc::{format, string::String, vec::Vec};
use linux_raw_sys::general as sys;

/// The CPUs on which the process may run.
pub fn count() -> usize {
    let mut mask = [0u64; 128];
    // SAFETY: the kernel writes at most the size that we give.
    unsafe { syscall!(__NR_sched_getaffinity, 0, size_of_val(&mask), mask.as_mut_ptr()) };
    mask.iter().map(|word| word.count_ones() as usize).sum::<usize>().max(1)
}

fn read_file(path: &str) -> Option<String> {
    let path = format!("{path}\0");
    // SAFETY: the path is terminated, and each read stays within the buffer.
    unsafe {
        let file = syscall!(__NR_openat, sys::AT_FDCWD, path.as_ptr(), sys::O_RDONLY | sys::O_CLOEXEC);
        if file < 0 {
            return None;
        }
        let (mut contents, mut buffer) = (Vec::new(), [0u8; 4096]);
        while let length @ 1.. = syscall!(__NR_read, file, buffer.as_mut_ptr(), buffer.len()) {
            contents.extend_from_slice(&buffer[..length as usize]);
        }
        syscall!(__NR_close, file);
        Some(String::from_utf8_lossy(&contents).into_owned())
    }
}

/// The quota of the process's control group in whole CPUs, rounded up, if it has one.
pub fn quota() -> Option<usize> {
    quota_from(read_file)
}

fn quota_from(read: impl Fn(&str) -> Option<String>) -> Option<usize> {
    let has_cpu = |list: &str| list.split(',').any(|name| name == "cpu");
    let groups = read("/proc/self/cgroup")?;
    let group_where = |wanted: &dyn Fn(&str) -> bool| {
        groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':')).find(|(list, _)| wanted(list))
    };
    // A version 1 hierarchy that has the controller takes it away from version 2.
    let (controllers, group) = group_where(&has_cpu).or_else(|| group_where(&str::is_empty))?;
    let is_unified = controllers.is_empty();

    let directory = read("/proc/self/mountinfo")?.lines().find_map(|line| {
        let (mount, filesystem) = line.split_once(" - ")?;
        let mut filesystem = filesystem.split(' ');
        let (kind, options) = (filesystem.next()?, filesystem.nth(1)?);
        let mut mount = mount.split(' ');
        let (root, point) = (mount.nth(3)?, mount.next()?);
        let below = group.strip_prefix(root.trim_end_matches('/'))?;
        let fits = if is_unified { kind == "cgroup2" } else { kind == "cgroup" && has_cpu(options) };
        (fits && (below.is_empty() || below.starts_with('/'))).then(|| format!("{point}{below}"))
    })?;

    let file = |name| read(&format!("{}/{name}", directory.trim_end_matches('/')));
    let text = if is_unified { file("cpu.max")? } else { file("cpu.cfs_quota_us")? + &file("cpu.cfs_period_us")? };
    let mut numbers = text.split_ascii_whitespace().map(|number| number.parse::<usize>().ok());
    let (quota, period) = (numbers.next()??, numbers.next()??);
    (period > 0).then(|| quota.div_ceil(period))
}

#[cfg(test)]
mod tests {
    use super::quota_from;

    fn quota(files: &[(&str, &str)]) -> Option<usize> {
        quota_from(|path| files.iter().find(|file| file.0 == path).map(|file| file.1.into()))
    }

    #[test]
    fn unified_hierarchy() {
        let with_limit = |limit| {
            quota(&[
                ("/proc/self/cgroup", "0::/jobs/a\n"),
                (
                    "/proc/self/mountinfo",
                    "1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:2 / /cg rw shared:4 - cgroup2 none rw\n",
                ),
                ("/cg/jobs/a/cpu.max", limit),
            ])
        };
        assert_eq!(with_limit("250000 100000\n"), Some(3));
        assert_eq!(with_limit("max 100000\n"), None);
    }

    #[test]
    fn version_one_mounted_at_the_group() {
        let with_limit = |limit| {
            quota(&[
                ("/proc/self/cgroup", "3:cpuset:/x\n2:cpu,cpuacct:/box/1\n0::/\n"),
                ("/proc/self/mountinfo", "2 1 0:2 /box/1 /cg/cpu rw - cgroup none rw,cpu,cpuacct\n"),
                ("/cg/cpu/cpu.cfs_quota_us", limit),
                ("/cg/cpu/cpu.cfs_period_us", "100000\n"),
            ])
        };
        assert_eq!(with_limit("400000\n"), Some(4));
        assert_eq!(with_limit("-1\n"), None);
    }
}
