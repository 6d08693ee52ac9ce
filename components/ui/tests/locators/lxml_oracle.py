"""Reads `[[dump, [xpath, ...]], ...]` as JSON and prints the indices of the elements that lxml finds for each."""

import json
import sys

from lxml import etree

answers = []
for dump, paths in json.load(sys.stdin.buffer):
    root = etree.fromstring(dump)
    for node in list(root.iter("node")):
        node.tag = node.get("class").replace("$", ".")
    elements = {node: index for index, node in enumerate(n for n in root.iter() if n.tag != "hierarchy")}
    answers.append([[elements[hit] for hit in root.getroottree().xpath(path) if hit in elements] for path in paths])
json.dump(answers, sys.stdout)
