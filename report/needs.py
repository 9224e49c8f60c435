"""What a report needs from TeX, and which package supplies it. ``doctor`` and set-up share it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Need:
    name: str  # a program, or a file that TeX can find
    debian: str
    texlive: str  # MiKTeX uses the same names; empty where neither has it
    purpose: str = ""  # given only for what a report can do without
    instead: tuple[str, ...] = ()  # system fonts that serve as well

    @property
    def required(self) -> bool:
        return not self.purpose


def _files(debian: str, names: str, purpose: str = "") -> list[Need]:
    """Each name is ``FILE``, or ``FILE=PACKAGE`` where TeX Live does not call it by its stem."""
    pairs = (name.partition("=") for name in names.split())
    return [
        Need(file, debian, package or file.rpartition(".")[0].lower(), purpose)
        for file, _, package in pairs
    ]


PROGRAMS = (
    Need("xelatex", "texlive-xetex", "xetex"),
    Need("latexmk", "latexmk", "latexmk"),
    Need("bibtex", "texlive-xetex", "bibtex"),
    Need("biber", "biber", "biber", "for documents that ask for it instead of BibTeX"),
)

PACKAGES = (
    *_files("texlive-lang-chinese", "ctexart.cls=ctex xeCJK.sty zhnumber.sty"),
    *_files(
        "texlive-latex-recommended",
        "amsmath.sty amssymb.sty=amsfonts array.sty=tools bm.sty=tools bookmark.sty booktabs.sty "
        "caption.sty etoolbox.sty flafter.sty=latex float.sty fontspec.sty geometry.sty "
        "graphicx.sty=graphics hyperref.sty listings.sty longtable.sty=tools setspace.sty "
        "subfig.sty xcolor.sty",
    ),
    *_files("texlive-latex-extra", "enumitem.sty placeins.sty xstring.sty"),
    *_files("texlive-science", "algorithm.sty=algorithms algpseudocode.sty=algorithmicx"),
    *_files("texlive-bibtex-extra", "biblatex.sty gb7714-2015.bbx=biblatex-gb7714-2015 logreq.sty"),
    *_files("texlive-plain-generic", "ulem.sty"),
)

_SYSTEM_CHINESE = ("simsun.ttc", "Songti.ttc")
FONTS = (
    *_files("fonts-texgyre", "texgyretermes-regular.otf=tex-gyre"),
    *_files("lmodern", "lmroman10-regular.otf=lm"),
    *_files("texlive-fonts-recommended", "pzdr.tfm=zapfding"),
    *_files("texlive-fonts-recommended", "txr.tfm=txfonts", "for Times-like mathematics"),
    *_files("fonts-dejavu-core", "DejaVuSansMono.ttf=dejavu", "for Greek and signs in listings"),
    Need("FandolSong-Regular.otf", "texlive-lang-chinese", "fandol", instead=_SYSTEM_CHINESE),
    Need(
        "NotoSerifCJK-Regular.ttc",
        "fonts-noto-cjk",
        "",
        "for the rarer characters in names",
        instead=_SYSTEM_CHINESE,
    ),
)

NEEDS = (*PROGRAMS, *PACKAGES, *FONTS)

# Not needed, but often added by authors: error messages can then name the package.
POPULAR = (
    *_files("texlive-science", "algorithm2e.sty mhchem.sty physics.sty siunitx.sty"),
    *_files("texlive-pictures", "chemfig.sty circuitikz.sty pgfplots.sty tikz.sty=pgf"),
    *_files("texlive-publishers", "IEEEtran.cls acmart.cls elsarticle.cls revtex4-2.cls=revtex"),
    *_files("texlive-bibtex-extra", "gbt7714.sty"),
    *_files(
        "texlive-latex-extra",
        "cleveref.sty diagbox.sty makecell.sty multirow.sty tabularray.sty tcolorbox.sty "
        "threeparttable.sty titlesec.sty wrapfig.sty",
    ),
    *_files(
        "texlive-latex-recommended",
        "beamer.cls mathtools.sty microtype.sty subcaption.sty=caption unicode-math.sty",
    ),
)


def debian_packages(needs: tuple[Need, ...] = NEEDS) -> list[str]:
    return list(dict.fromkeys(need.debian for need in needs))
