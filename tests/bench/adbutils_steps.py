"""For each line with the screen's size, takes a screenshot and taps with adbutils, and prints the milliseconds."""

import sys
import time

import adbutils


def main(port: str, serial: str) -> None:
    device = adbutils.AdbClient(host="127.0.0.1", port=int(port)).device(serial)
    for line in sys.stdin:
        started = time.perf_counter()
        screen = device.screenshot(error_ok=False)
        screen.load()
        device.click(100, 200)
        elapsed = time.perf_counter() - started
        assert screen.size == tuple(map(int, line.split()))
        print(elapsed * 1000, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
