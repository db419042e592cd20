"""Writes config/wordnet_things.txt: WordNet's household words, hung into the taxonomy of config/things.yaml.

python -m tools.wordnet_things WORDNET_3_FOLDER > config/wordnet_things.txt
"""

import sys
from collections import defaultdict
from pathlib import Path

from emem_ros.language.lexicon import KIND, Concept, lexicon, stems

# Each kind's roots, as `word` or `word.N` for its Nth sense among artifacts and foods. The nearest root decides.
ROOTS = {
    "cutlery": "eating_utensil table_knife carving_knife",
    "kitchen utensil": "kitchen_utensil skewer opener",
    "dish": "tableware crockery dish bowl",
    "drinkware": "drinking_vessel glass cup pitcher",
    "cookware": "cooking_utensil",
    "fruit": "edible_fruit",
    "vegetable": "vegetable",
    "dairy": "dairy_product margarine",
    "meat": "meat seafood fish",
    "meal": "dish.2",
    "snack": "baked_goods dainty edible_nut chip",
    "dry goods": "pasta grain cereal flour",
    "seasoning": "flavorer edible_fat",
    "drink": "beverage",
    "clothes": "clothing hosiery",
    "accessory": "headdress accessory handwear neckwear scarf",
    "footwear": "footwear footwear.2",
    "jewelry": "jewelry watch",
    "eyewear": "spectacles",
    "luggage": "baggage bag",
    "computing device": "computer telephone camera",
    "peripheral": "electronic_equipment memory_device microphone",
    "home entertainment": "audio_system receiving_system",
    "stationery": "writing_implement drafting_instrument thumbtack paper_fastener clipboard",
    "reading matter": "book book.2 publication",
    "toiletry": "toiletry soap shampoo dentifrice mouthwash razor",
    "cosmetic": "cosmetic perfume",
    "medical supplies": "medicine medical_instrument bandage",
    "tool": "tool",
    "fastener": "screw nail bolt rivet",
    "garden tool": "garden_tool shovel hoe",
    "cleaning supplies": "cleaning_implement cleansing_agent disinfectant",
    "toy": "plaything puzzle",
    "sports equipment": "sports_equipment sports_implement ball",
    "instrument": "musical_instrument",
    "linen": "bedclothes white_goods.2 towel pillow",
    "decoration": "sculpture painting",
    "appliance": "home_appliance",
    "furniture": "furniture",
    "container": "bottle jar box basket",
}
LEXICAL_FILES = {"06", "13"}  # artifacts and foods
COMMUNICATION = "10"
LEFT_OUT = {"blackface"}
SENSES = 2  # a word's rarer meanings are left out


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.words: dict[str, list[str]] = {}
        self.parents: dict[str, list[str]] = {}
        self.licence, messages = [], []
        for line in (folder / "data.noun").read_text().splitlines():
            fields = line.split()
            if line.startswith(" "):
                self.licence.append(" ".join(fields[1:]))
            elif fields[1] in LEXICAL_FILES or fields[1] == COMMUNICATION:
                messages += [fields[0]] if fields[1] == COMMUNICATION else []
                fields = fields[: fields.index("|")]
                self.words[fields[0]] = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                self.parents[fields[0]] = [fields[i + 1] for i, field in enumerate(fields) if field == "@"]
        for synset in messages:  # books are filed with all other communication
            if not any(self.words.get(each, [""])[0] == "publication" for each in self.ancestors(synset)):
                del self.words[synset]
        index = [line.split() for line in (folder / "index.noun").read_text().splitlines() if line[0] != " "]
        self.senses = {row[0]: [each for each in row[-int(row[2]) :] if each in self.words] for row in index}

    def ancestors(self, synset: str) -> list[str]:
        """Itself first, then outwards."""
        found = [synset]
        for each in found:
            found += [parent for parent in self.parents.get(each, ()) if parent not in found]
        return found


def anchors(wordnet: WordNet) -> dict[str, Concept]:
    """The synsets of the listed kinds and things."""
    listed = lexicon().spellings
    kinds: dict[str, Concept] = {}
    for concept in listed:
        for root in ROOTS.get(concept[-1], "").split() if len(concept) == KIND else ():
            word, _, sense = root.partition(".")
            kinds |= dict.fromkeys(wordnet.senses[word][int(sense or 1) - 1 :][:1], concept)
    things: dict[str, Concept] = {}
    for concept, spellings in listed.items():
        for synset in wordnet.senses.get(spellings[0].replace(" ", "_"), ()) if len(concept) > KIND else ():
            if next((kinds[each] for each in wordnet.ancestors(synset) if each in kinds), None) == concept[:KIND]:
                things.setdefault(synset, concept)
                break
    return kinds | things


def main(folder: Path) -> None:
    wordnet = WordNet(folder)
    anchored = anchors(wordnet)
    found: dict[Concept, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for word, senses in wordnet.senses.items():
        text = word.replace("_", " ")
        if stems(text) in lexicon().entries or len(text) < 3 or not text.replace(" ", "").replace("-", "").isalpha():
            continue
        for synset in senses[:SENSES] if word not in LEFT_OUT else ():
            anchor = next((each for each in wordnet.ancestors(synset) if each in anchored), None)
            if anchor:
                found[anchored[anchor]]["" if anchor == synset else synset].append(text)
                break
    print("# Made by tools/wordnet_things.py. Each line: a listed kind or thing, its other names, narrower things.")
    print("\n".join(f"# {line}".rstrip() for line in wordnet.licence))
    for concept, synsets in sorted(found.items()):
        same = ", ".join(synsets.pop("", ()))
        print(" > ".join(concept) + ": " + " / ".join([same, *(", ".join(words) for words in synsets.values())]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
