"""Whether the kernel can keep the services' memory, which holds pen data, out of swap."""

from collections.abc import Iterator
from pathlib import Path

from paraph_deploy.checks.finding import Finding, fault, ok, warning
from paraph_deploy.plan import InstallPlan

SWAP_AREAS = Path("/proc/swaps")
SWAP_LIMIT = Path("/sys/fs/cgroup/system.slice/memory.swap.max")
ENABLE = (
    "add `cgroup_enable=memory` to the kernel's command line "
    "(/boot/firmware/cmdline.txt on a Raspberry Pi), and reboot"
)


def check_swap(plan: InstallPlan) -> Iterator[Finding]:
    has_swap = SWAP_AREAS.exists() and len(SWAP_AREAS.read_text().splitlines()) > 1
    lacking = "the kernel runs without the memory cgroup"
    if SWAP_LIMIT.exists():
        yield ok("swap", "the kernel keeps the services' memory out of swap")
    elif has_swap:
        yield fault("swap", f"{lacking}, so pen data and keys can be written to swap", ENABLE)
    else:
        yield warning("swap", f"{lacking}, so the services' memory has no limit", ENABLE)
