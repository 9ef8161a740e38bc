"""The words of `nrlib parse --words` against those of WAC's test split: python tests/benchmarks/words.py"""

from itertools import accumulate

from nrlib.parsing import TextParser, load_wac


def main():
    parser = TextParser.load()
    gold, found = set(), set()
    for number, tree in enumerate(load_wac("test")):
        ends = accumulate(len(morpheme.text) for morpheme in tree.morphemes)
        for morpheme, end in zip(tree.morphemes, ends, strict=True):
            if morpheme.text.strip():
                gold.add((number, end - len(morpheme.text), end, morpheme.pos))
        found |= {(number, word.start, word.end, word.pos) for word in parser.parse_sentence(tree.text).words}
    print(f"{len(gold):,} gold words")
    for name, fields in {"offsets": 3, "offsets and part of speech": 4}.items():
        matched = {word[:fields] for word in gold} & {word[:fields] for word in found}
        print(f"F1 of {name}: {200 * len(matched) / (len(gold) + len(found)):.1f}")


if __name__ == "__main__":
    main()
