% SEU-AI-Report: lab reports in Chinese or English, for XeLaTeX.
%
% An independent implementation of the interface of LiPtP's class of the same
% name. It needs no other file of this project. Reference: docs/class.md.
\NeedsTeXFormat{LaTeX2e}[2021/06/01]
\ProvidesClass{SEU-AI-Report}[2027/01/02 v1.0 Lab reports]

\newcommand\seu@error{\ClassError{SEU-AI-Report}}
\ifdefined\XeTeXversion\else
  \seu@error{This class needs XeLaTeX}{Run latexmk -xelatex. On Overleaf,
    choose XeLaTeX under Menu, Compiler.}
  \expandafter\@@end
\fi

%% Options

\newif\ifseu@english
\newif\ifseu@biber
\DeclareOption{english}{\seu@englishtrue}
\DeclareOption{biber}{\seu@bibertrue}
\DeclareOption*{\seu@error{Unknown class option `\CurrentOption'}{The options
  are english and biber. Other settings go in \string\reportsetup.}}
% The base class is loaded with these in any case.
\DeclareOption{a4paper}{}
\DeclareOption{12pt}{}
\DeclareOption{UTF8}{}
\ProcessOptions\relax

% \seu@word{Chinese}{English}
\ifseu@english
  \let\seu@word\@secondoftwo
\else
  \let\seu@word\@firstoftwo
\fi

%% Packages

\PassOptionsToPackage{no-math,quiet}{fontspec}
\PassOptionsToClass{scheme=\seu@word{chinese}{plain}}{ctexart}
\LoadClass[a4paper,12pt,zihao=false,fontset=none,linespread=1.2]{ctexart}

\RequirePackage[margin=2.5cm,top=3.5cm,headheight=15pt,headsep=22pt,
  footskip=32pt]{geometry}
\RequirePackage{amsmath,amssymb}
\RequirePackage{graphicx,xcolor}
\RequirePackage{float,flafter,placeins,booktabs,caption,subfig}
\RequirePackage{enumitem,setspace}
\RequirePackage{listings,algorithm,algpseudocode}
\setstretch{1.2}

%% Fonts

% A character that no font has stops the run instead of leaving a blank.
\tracinglostchars=3

% Times-like mathematics. The txfonts package would also redefine hundreds of
% commands and clash with amsthm, so only its fonts are taken.
\newcommand\seu@mathfont[3]{%
  \SetSymbolFont{#1}{normal}{#2}{#3}{m}{n}%
  \SetSymbolFont{#1}{bold}{#2}{#3}{bx}{n}}
\IfFileExists{omltxmi.fd}{%
  \seu@mathfont{operators}{OT1}{txr}%
  \seu@mathfont{symbols}{OMS}{txsy}%
  \seu@mathfont{largesymbols}{OMX}{txex}%
  \SetSymbolFont{letters}{normal}{OML}{txmi}{m}{it}%
  \SetSymbolFont{letters}{bold}{OML}{txmi}{bx}{it}%
  \SetMathAlphabet\mathbf{normal}{OT1}{txr}{bx}{n}%
  \SetMathAlphabet\mathit{normal}{OT1}{txr}{m}{it}%
}{}
\RequirePackage{bm}

\ExplSyntaxOn

% \seu@iffont{file or name}{yes}{no}. Ask by file name, or by a name with a
% space in it: for any other missing font TeX starts METAFONT, on every pass.
\cs_new_eq:NN \seu@iffont \IfFontExistsTF

\cs_new_protected:Npn \__seu_gyre_font:Nn #1#2
  {
    #1 {#2}
      [
        Extension = .otf, UprightFont = *-regular, BoldFont = *-bold,
        ItalicFont = *-italic, BoldItalicFont = *-bolditalic
      ]
  }
\__seu_gyre_font:Nn \setmainfont { texgyretermes }
\__seu_gyre_font:Nn \setsansfont { texgyreheros }

% Without DejaVu, \ttfamily stays Latin Modern Mono. The obliques are slanted
% here because Debian ships the real ones in a separate package.
\tl_new:N \g__seu_mono_tl
\seu@iffont { DejaVuSansMono.ttf }
  {
    \tl_gset:Nn \g__seu_mono_tl { DejaVu~Sans~Mono }
    \setmonofont { DejaVuSansMono.ttf }
      [
        Scale = 0.85, BoldFont = DejaVuSansMono-Bold.ttf,
        ItalicFont = DejaVuSansMono.ttf, ItalicFeatures = { FakeSlant = 0.2 },
        BoldItalicFont = DejaVuSansMono-Bold.ttf,
        BoldItalicFeatures = { FakeSlant = 0.2 }
      ]
  }
  { \tl_gset:Nn \g__seu_mono_tl { Latin~Modern~Mono } }

% The font for hanzi that the font set lacks: Fandol has no 喆, 堃 or 玥.
\tl_new:N \g__seu_fallback_tl
\tl_new:N \g__seu_fallback_options_tl
\cs_new_protected:Npn \__seu_try_fallback:nn #1#2
  {
    \tl_if_empty:NT \g__seu_fallback_tl
      {
        \seu@iffont {#1}
          {
            \tl_gset:Nn \g__seu_fallback_tl {#1}
            \tl_gset:Nn \g__seu_fallback_options_tl {#2}
          }
          { }
      }
  }
% Face 2 of the collection has the simplified Chinese forms.
\__seu_try_fallback:nn { NotoSerifCJK-Regular.ttc }
  { FontIndex = 2, BoldFont = NotoSerifCJK-Bold.ttc }
\__seu_try_fallback:nn { simsun.ttc } { AutoFakeBold = 2.5 }
\__seu_try_fallback:nn { Noto~Serif~CJK~SC } { }
\__seu_try_fallback:nn { Songti~SC } { }

% \__seu_cjk_family:nnn {families} {font} {options}. xeCJK loads a family only
% when the document first uses it.
\cs_new_protected:Npn \__seu_cjk_family:nnn #1#2#3
  { \clist_map_inline:nn {#1} { \setCJKfamilyfont {##1} {#2} [#3] } }
\cs_new_protected:Npn \__seu_fandol_kai_fang:
  {
    \__seu_cjk_family:nnn { zhkai } { FandolKai-Regular.otf } { AutoFakeBold = 2.5 }
    \__seu_cjk_family:nnn { zhfs } { FandolFang-Regular.otf } { AutoFakeBold = 2.5 }
  }
\cs_new_protected:Npn \__seu_fontset_fandol:
  {
    \__seu_cjk_family:nnn { rm, zhsong } { FandolSong-Regular.otf }
      { BoldFont = FandolSong-Bold.otf, ItalicFont = FandolKai-Regular.otf }
    \__seu_cjk_family:nnn { sf, tt, zhhei } { FandolHei-Regular.otf }
      { BoldFont = FandolHei-Bold.otf }
    \__seu_fandol_kai_fang:
  }
\cs_new_protected:Npn \__seu_fontset_windows:
  {
    \__seu_cjk_family:nnn { rm, zhsong } { SimSun }
      { BoldFont = SimHei, ItalicFont = KaiTi }
    \__seu_cjk_family:nnn { sf, tt, zhhei } { SimHei } { BoldFont = SimHei }
    \__seu_cjk_family:nnn { zhkai } { KaiTi } { AutoFakeBold = 2.5 }
    \__seu_cjk_family:nnn { zhfs } { FangSong } { AutoFakeBold = 2.5 }
  }
% macOS downloads its Kai and Fang only on demand, so those come from Fandol.
% Brackets mark a file in a family that is otherwise found by name.
\cs_new_protected:Npn \__seu_fontset_mac:
  {
    \__seu_cjk_family:nnn { rm, zhsong } { Songti~SC~Light }
      { BoldFont = Songti~SC~Bold, ItalicFont = { [FandolKai-Regular] } }
    \__seu_cjk_family:nnn { sf, tt, zhhei } { Heiti~SC~Light }
      { BoldFont = Heiti~SC~Medium }
    \__seu_fandol_kai_fang:
  }
\cs_new_protected:Npn \__seu_fontset_noto:
  {
    \__seu_cjk_family:nnn { rm, zhsong } { Noto~Serif~CJK~SC }
      { ItalicFont = { [FandolKai-Regular] } }
    \__seu_cjk_family:nnn { sf, tt, zhhei } { Noto~Sans~CJK~SC } { }
    \__seu_fandol_kai_fang:
  }

% Each takes {yes} {no}. An English Windows has SimSun but not Kai.
\cs_new_protected:Npn \__seu_has_windows:TF { \seu@iffont { simkai.ttf } }
\cs_new_protected:Npn \__seu_has_fandol:TF { \seu@iffont { FandolSong-Regular.otf } }
\cs_new_protected:Npn \__seu_has_noto:TF { \seu@iffont { Noto~Serif~CJK~SC } }
\cs_new_protected:Npn \__seu_has_mac:TF
  {
    \file_if_exist:nTF { /System/Library/Fonts/Supplemental/Songti.ttc }
      { \seu@iffont { Songti~SC~Light } } { \use_ii:nn }
  }

\cs_new_protected:Npn \__seu_use_fontset:n #1
  {
    \use:c { __seu_fontset_ #1 : }
    \iow_log:x
      {
        SEU-AI-Report:~fontset~#1;~monospace~\g__seu_mono_tl;~fallback~
        \tl_if_empty:NTF \g__seu_fallback_tl { none } { \g__seu_fallback_tl } .
      }
  }
\cs_new_protected:Npn \__seu_detect_fontset:
  {
    \clist_map_inline:nn { windows, mac, fandol, noto }
      {
        \use:c { __seu_has_ ##1 :TF }
          { \clist_map_break:n { \__seu_use_fontset:n {##1} \use_none:nnn } } { }
      }
    \seu@error { No~Chinese~font~was~found } { Install~the~TeX~package~fandol. }
  }
\cs_new_protected:Npn \__seu_choose_fontset:n #1
  {
    \use:c { __seu_has_ #1 :TF }
      { \__seu_use_fontset:n {#1} }
      {
        \seu@error { The~fonts~of~fontset=#1~are~not~installed }
          { Leave~fontset~out~to~use~the~fonts~of~this~machine. }
      }
  }

% Replacing a family is how an author overrides the class, not a mistake.
\msg_redirect_name:nnn { xeCJK } { CJKfamily-redef } { none }
\__seu_detect_fontset:
\xeCJKsetup { AutoFallBack = true, CJKspace = true }
\cs_new_protected:Npn \__seu_set_fallback:nnn #1#2#3
  { \clist_map_inline:nn {#1} { \setCJKfallbackfamilyfont {##1} {#2} [#3] } }
\cs_generate_variant:Nn \__seu_set_fallback:nnn { nVV }
\tl_if_empty:NF \g__seu_fallback_tl
  {
    \__seu_set_fallback:nVV { rm, sf, tt, zhsong, zhhei, zhkai, zhfs }
      \g__seu_fallback_tl \g__seu_fallback_options_tl
  }
\seu@iffont { NotoSansCJK-Regular.ttc }
  {
    \__seu_set_fallback:nnn { sf, tt, zhhei } { NotoSansCJK-Regular.ttc }
      { FontIndex = 2, BoldFont = NotoSansCJK-Bold.ttc }
  }
  { }
\NewDocumentCommand \songti   { } { \CJKfamily { zhsong } }
\NewDocumentCommand \heiti    { } { \CJKfamily { zhhei } }
\NewDocumentCommand \kaishu   { } { \CJKfamily { zhkai } }
\NewDocumentCommand \fangsong { } { \CJKfamily { zhfs } }

% CJKspace keeps the space in 张三 李四, but would also put one wherever a source
% line ends between two hanzi. The line number tells the two apart.
\int_new:N \g__seu_line_int
\xeCJK_pre_inter_class_toks:nnn { CJK } { Boundary }
  { \global \g__seu_line_int \inputlineno }
\AtBeginDocument
  {
    \cs_set_protected:Npn \__xeCJK_ccglue_or_space:
      {
        \int_compare:nNnTF \g__seu_line_int = \inputlineno
          { \xeCJK_space_glue: } { \CJKglue }
      }
  }

% Chinese and English share the quotes, dashes and ellipsis, but not their widths.
\ifseu@english
  \xeCJKDeclareCharClass { HalfLeft } { "2018, "201C }
  \xeCJKDeclareCharClass { HalfRight } { "2019, "201D }
  \xeCJKDeclareCharClass { Default } { "00B7, "2013, "2014, "2026 }
\fi

%% Greek letters and signs typed as text

% Roman numerals and ① are as wide as hanzi, and come from the Chinese fonts.
\xeCJKDeclareCharClass { CJK } { "2160 -> "217F, "2460 -> "24FF }

% The others form a character class, which unlike active characters is harmless
% in labels, file names and bookmarks. Each is set in the current font if that
% has it, or else in the first of these that does.
\clist_const:Nn \c__seu_sign_fonts_clist
  {
    texgyretermes-regular.otf, DejaVuSerif.ttf, DejaVuSans.ttf,
    latinmodern-math.otf, FandolSong-Regular.otf
  }
\newXeTeXintercharclass \seu@signclass
\clist_map_inline:nn
  {
    { "0370 } { "0482 }, % Greek, Cyrillic
    { "2070 } { "209F }, % superscripts, subscripts
    { "2100 } { "215F }, % ℃, №, fractions
    { "2190 } { "23FF }, % arrows, operators
    { "2500 } { "27FF }  % boxes, shapes, ticks
  }
  { \int_step_inline:nnn #1 { \XeTeXcharclass ##1 = \seu@signclass } }
\clist_map_inline:nn { Boundary, Default, HalfLeft, HalfRight, NormalSpace }
  {
    \XeTeXinterchartoks \xeCJK_class_num:n {#1} \seu@signclass = { \seu@sign }
  }
% After a hanzi, leave the same gap as before a Latin letter.
\AtBeginDocument
  {
    \XeTeXinterchartoks \xeCJK_class_num:n { CJK } \seu@signclass =
      \expandafter { \the \XeTeXinterchartoks \xeCJK_class_num:n { CJK } 0 ~ \seu@sign }
  }
\cs_new_protected:Npn \seu@textsign #1
  {
    \xeCJK_check_for_ecglue:
    {
      \XeTeXinterchartokenstate = 0 ~
      \iffontchar \font `#1 \else \__seu_find_sign:N #1 \fi
      #1
    }
    { \xeCJK_make_node:n { default } }
  }
\cs_new_protected:Npn \__seu_find_sign:N #1
  {
    \clist_map_inline:Nn \c__seu_sign_fonts_clist
      {
        \seu@iffont {##1}
          {
            \font \seu@signfont = "[##1]" ~ at ~ \f@size pt \scan_stop:
            \iffontchar \seu@signfont `#1
              \seu@signfont \expandafter \clist_map_break:
            \fi
          }
          { }
      }
  }
\cs_new_eq:NN \seu@sign \seu@textsign
% listings collects a line's characters before it prints them.
\lst@AddToHook { SelectCharTable } { \cs_set_eq:NN \seu@sign \lst@ProcessOther }
\lst@AddToHook { OutputBox } { \cs_set_eq:NN \seu@sign \seu@textsign }

% In mathematics the same characters stand for their commands.
\cs_new_protected:Npn \__seu_math_sign:NN #1#2
  {
    \quark_if_recursion_tail_stop:N #1
    \char_gset_active_eq:NN #1 #2
    \Umathcodenum `#1 = "1FFFFF ~
    \__seu_math_sign:NN
  }
\__seu_math_sign:NN
  α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota
  κ\kappa λ\lambda μ\mu ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\varphi
  χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi
  Ψ\Psi Ω\Omega ≤\leq ≥\geq ≠\neq ≈\approx ∑\sum ±\pm ×\times ÷\div →\to
  ∞\infty ∈\in
  \q_recursion_tail \q_recursion_tail \q_recursion_stop

%% Settings

\tl_map_function:nN
  { \seu@course \seu@number \seu@title \seu@id \seu@name \seu@date \seu@details }
  \tl_new:N
\tl_gset:Nx \seu@course
  { \seu@word { 人工智能与深度学习 } { Artificial~Intelligence~and~Deep~Learning } }

\keys_define:nn { seu }
  {
    course .tl_gset:N = \seu@course,
    number .tl_gset:N = \seu@number,
    title  .tl_gset:N = \seu@title,
    id     .tl_gset:N = \seu@id,
    name   .tl_gset:N = \seu@name,
    details .tl_gset:N = \seu@details,
    date   .code:n = \__seu_parse_date:n {#1},
    fontset .choices:nn = { windows, mac, fandol, noto }
      { \__seu_choose_fontset:n {#1} },
    fontset / auto .code:n = \__seu_detect_fontset:,
    fontset / unknown .code:n =
      \seu@error { fontset~is~auto,~windows,~mac,~fandol~or~noto,~not~`#1' } { },
    unknown .code:n =
      \seu@error
        {
          Unknown~setting~`\l_keys_key_str'.~The~settings~are~
          course,~number,~title,~id,~name,~date,~details~and~fontset
        }
        { Put~a~value~that~holds~a~comma~in~braces. }
  }
\NewDocumentCommand \reportsetup { m } { \keys_set:nn { seu } {#1} }

\NewDocumentCommand \setstudentinfo { m m m m m }
  {
    \reportsetup { id = {#1}, name = {#2} }
    \__seu_set_date:nnn {#3} {#4} {#5}
  }

\cs_new_protected:Npn \__seu_parse_date:n #1
  {
    \seq_set_split:Nnn \l_tmpa_seq { - } {#1}
    \int_compare:nNnTF { \seq_count:N \l_tmpa_seq } = 3
      {
        \exp_args:Nxxx \__seu_set_date:nnn { \seq_item:Nn \l_tmpa_seq { 1 } }
          { \seq_item:Nn \l_tmpa_seq { 2 } } { \seq_item:Nn \l_tmpa_seq { 3 } }
      }
      { \tl_if_blank:nTF {#1} { \tl_gclear:N \seu@date } { \__seu_bad_date:n {#1} } }
  }
\cs_new_protected:Npn \__seu_bad_date:n #1
  { \seu@error { `#1'~is~not~a~date.~Write~year,~month~and~day:~2025-03-25 } { } }
\cs_new_protected:Npn \__seu_set_date:nnn #1#2#3
  {
    \tl_gclear:N \seu@date
    \tl_if_blank:nF { #1#2#3 }
      {
        \exp_args:Nnx \regex_match:nnTF
          { \A \d{4} - (0?[1-9]|1[0-2]) - (0?[1-9]|[12]\d|3[01]) \Z } { #1-#2-#3 }
          {
            \tl_gset:Nx \seu@date
              {
                \seu@word
                  { #1~年~\int_eval:n {#2}~月~\int_eval:n {#3}~日 }
                  { \int_eval:n {#3}~\__seu_month:n {#2}~#1 }
              }
          }
          { \__seu_bad_date:n { #1-#2-#3 } }
      }
  }
\cs_new:Npn \__seu_month:n
  {
    \clist_item:nn
      {
        January, February, March, April, May, June, July, August, September,
        October, November, December
      }
  }

% \seu@given\setting{text} and \seu@both\one\other{text} give the text only
% where the settings are not empty.
\cs_new:Npn \seu@given #1 { \tl_if_blank:VF #1 }
\cs_new:Npn \seu@both #1#2#3 { \seu@given #1 { \seu@given #2 {#3} } }

\ExplSyntaxOff

%% Title block

\newcommand\seu@field[2]{\seu@given#1{\seu@gap#2#1\def\seu@gap{\hskip 2em}}}

\renewcommand\maketitle{%
  \hypersetup{pdftitle={\seu@title},pdfauthor={\seu@name},pdfsubject={\seu@course}}%
  \thispagestyle{plain}%
  \global\@topnum\z@ % no float above the title
  \begingroup
    \centering
    \seu@given\seu@course{%
      {\Large\heiti\seu@word{《\seu@course》课程}{\seu@course}\par}\vskip 10pt}%
    {\Huge\heiti\bfseries\seu@word{\ziju{0.3}实验报告}{Lab Report}\par}%
    \seu@word{\seu@given\seu@number{\vskip 6pt（第 \seu@number\ 次实验）\par}}{}%
    \vskip 14pt
    \let\seu@gap\@empty
    \seu@field\seu@id{\seu@word{{\heiti 学号：}}{\textbf{Student ID:} }}%
    \seu@field\seu@name{\seu@word{{\heiti 姓名：}}{\textbf{Name:} }}%
    \seu@field\seu@date{\seu@word{{\heiti 日期：}}{\textbf{Date:} }}%
    \par
    \seu@given\seu@details{\vskip 4pt\seu@details\par}%
    \vskip 16pt
    {\Large\heiti\bfseries
      \seu@given\seu@number{\seu@word{实验}{Lab} \seu@number}%
      \seu@both\seu@number\seu@title{\seu@word{：}{: }}%
      \seu@title\par}%
    \vskip 12pt
    \hrule height 0.8pt
  \endgroup
  \vskip 12pt}

% \title{number}{title}
\renewcommand\title{%
  \ifx\@nodocument\relax
    \expandafter\seu@printtitle
  \else
    \seu@error{\string\title{number}{title} belongs after
      \string\begin{document}}{In the preamble, use \string\reportsetup{title=...}.}%
    \expandafter\@gobble
  \fi}
\newcommand\seu@printtitle[2]{\reportsetup{number={#1},title={#2}}\maketitle}

%% Headers and footers

% A page can end inside a listing, whose settings must not reach the margins.
\newcommand\seu@margin{\let\seu@sign\seu@textsign\normalfont\normalcolor\footnotesize}
\newcommand\seu@head{%
  \seu@margin
  \vbox{%
    \hb@xt@\textwidth{\strut
      \seu@given\seu@course{\seu@word{《\seu@course》}{\seu@course: }}%
      \seu@word{实验报告}{Lab Report}%
      \hfil\seu@id\seu@both\seu@id\seu@name{\quad}\seu@name}%
    \hrule height 0.4pt}}
\renewcommand\ps@plain{%
  \let\@mkboth\@gobbletwo
  \let\@oddhead\@empty
  \def\@oddfoot{\seu@margin\hfil\thepage\ / \PreviousTotalPages\hfil}}
\newcommand\ps@report{\ps@plain\let\@oddhead\seu@head}
\pagestyle{report}

%% Headings, lists and floats

\setcounter{secnumdepth}{3}
\ctexset{
  section={format=\Large\heiti\bfseries\boldmath\raggedright,
    beforeskip=20pt plus 4pt minus 3pt, afterskip=10pt plus 2pt},
  subsection={format=\large\heiti\bfseries\boldmath\raggedright, aftername=\hskip 0.7em,
    beforeskip=15pt plus 3pt minus 2pt, afterskip=7pt plus 1pt},
  subsubsection={format=\normalsize\heiti\bfseries\boldmath\raggedright,
    aftername=\hskip 0.7em, beforeskip=11pt plus 2pt minus 2pt, afterskip=5pt},
  paragraph={format=\normalsize\heiti\bfseries, beforeskip=6pt plus 2pt}}
\ifseu@english\else
  \ctexset{section={name={,、}, number=\chinese{section}, aftername={}}}
\fi
\g@addto@macro\appendix{%
  \ctexset{section={name={\seu@word{附录}{Appendix}\space,}, number=\Alph{section},
    aftername=\quad}}}

\setlist{topsep=4pt plus 1pt, itemsep=2pt, parsep=0pt, partopsep=0pt}
\clubpenalty=3000
\widowpenalty=3000
% Inline code cannot be hyphenated: a loose line is better than one too long.
\emergencystretch=3em

% LaTeX's defaults push floats far from their text, and on to half-empty pages.
\renewcommand\topfraction{0.9}
\renewcommand\bottomfraction{0.7}
\renewcommand\textfraction{0.08}
\renewcommand\floatpagefraction{0.85}
\setcounter{topnumber}{3}
\setcounter{bottomnumber}{2}
\setcounter{totalnumber}{4}
\setlength\textfloatsep{14pt plus 3pt minus 3pt}
\def\fps@figure{htbp}
\def\fps@table{htbp}
% setspace sets floats solid, which is too tight for rows of hanzi.
\AtBeginEnvironment{table}{\renewcommand\arraystretch{1.15}}

\DeclareCaptionFont{seu@label}{\heiti\seu@word{}{\bfseries}}
\captionsetup{font=small, labelfont=seu@label, labelsep=quad, skip=6pt}
\captionsetup[subfloat]{font=footnotesize, labelfont=rm, labelsep=space, farskip=0pt,
  captionskip=2pt}
\renewcommand\lstlistingname{\seu@word{程序}{Listing}}
\floatname{algorithm}{\seu@word{算法}{Algorithm}}
\algrenewcommand\algorithmicrequire{\textbf{\seu@word{输入：}{Input:}}}
\algrenewcommand\algorithmicensure{\textbf{\seu@word{输出：}{Output:}}}

%% Remarks in Kai

% The text is a group rather than an argument, so \verb works inside it.
\newcommand\seu@remark[2]{\bgroup\seu@word{\upshape\kaishu#1}{\itshape#2 }\let\seu@brace= }
\protected\def\analyze#{\seu@remark{实验结果分析：}{Analysis:}}
\protected\def\figureAnalyze#{\seu@remark{图表分析：}{Reading the figure:}}
\protected\def\CodeReference#{\seu@remark{对应代码：}{Code:}}

%% Listings

\definecolor{seu@blue}{HTML}{1A4784}
\definecolor{seu@green}{HTML}{3B6E47}
\definecolor{seu@red}{HTML}{9C3328}
\lstset{basicstyle=\ttfamily\footnotesize, columns=fullflexible, keepspaces, upquote,
  showstringspaces=false, breaklines, tabsize=4}
\lstdefinestyle{codestyle}{
  basicstyle=\linespread{1}\ttfamily\footnotesize,
  keywordstyle=\color{seu@blue}\bfseries,
  commentstyle=\color{seu@green},
  stringstyle=\color{seu@red},
  numbers=left, numberstyle=\ttfamily\scriptsize\color{black!55}, numbersep=9pt,
  frame=single, rulecolor=\color{black!30}, backgroundcolor=\color{black!3},
  xleftmargin=24pt, xrightmargin=3.4pt}
\lstdefinestyle{bashstyle}{
  basicstyle=\linespread{1}\ttfamily\footnotesize\color{white},
  numbers=none, frame=single, rulecolor=\color{black!85}, backgroundcolor=\color{black!85},
  xleftmargin=3.4pt, xrightmargin=3.4pt}
\newcommand\pythoncode[2][]{\lstinputlisting[style=codestyle,language=Python,#1]{#2}}
\newcommand\matlabcode[2][]{\lstinputlisting[style=codestyle,language=Matlab,#1]{#2}}

%% Bibliography

\ifseu@biber
  \PassOptionsToPackage{backend=biber}{biblatex}
\else
  \PassOptionsToPackage{backend=bibtex}{biblatex}
\fi
\RequirePackage[style=gb7714-2015]{biblatex}
\IfFileExists{ref.bib}{\addbibresource{ref.bib}}{}
\defbibheading{bibliography}[\seu@word{参考文献}{References}]{%
  \section*{#1}\addcontentsline{toc}{section}{#1}}
\renewcommand\bibfont{\small}

% BibTeX starts seconds sooner than Biber, but the style relies on Biber to
% mark each entry's type ([M], [J]) and language (等 or et al.), and to copy a
% few fields. Do that here.
\ifseu@biber\else
\ExplSyntaxOn
\prop_const_from_keyval:Nn \c__seu_bib_marks_prop
  {
    article = J, periodical = J, book = M, inbook = M, standard = S, patent = P,
    inproceedings = C, proceedings = C, incollection = G, collection = G,
    report = R, thesis = D, online = EB, manual = A, software = CP
  }
\prg_new_protected_conditional:Npnn \__seu_if_chinese:n #1 { TF }
  {
    \bool_set_false:N \l_tmpa_bool
    \str_map_inline:nn {#1}
      {
        \int_compare:nT { "3400 <= `##1 <= "9FFF }
          { \str_map_break:n { \bool_set_true:N \l_tmpa_bool } }
      }
    \bool_if:NTF \l_tmpa_bool \prg_return_true: \prg_return_false:
  }
% \__seu_bib_language:nn {field to set} {data to judge by}
\cs_new_protected:Npn \__seu_bib_language:nn #1#2
  {
    \cs_if_exist:cT { abx@#2 }
      {
        \exp_args:Nv \__seu_if_chinese:nTF { abx@#2 }
          { \csdef { abx@field@#1 } { chinese } }
          { \csdef { abx@field@#1 } { english } }
      }
  }
% \__seu_bib_copy:nnn {name or list} {to} {from}, unless the entry has its own.
\cs_new_protected:Npn \__seu_bib_copy:nnn #1#2#3
  {
    \cs_if_exist:cF { abx@#1@#2 }
      {
        \cs_if_exist:cT { abx@#1@#3 }
          {
            \cs_set_eq:cc { abx@#1@#2 } { abx@#1@#3 }
            \use:c { c@#2 } = \use:c { c@#3 } \scan_stop:
          }
      }
  }
\cs_new_protected:Npn \__seu_bib_complete:
  {
    \clist_map_inline:nn { author, editor, translator }
      { \__seu_bib_copy:nnn { name } { namea } {##1} }
    \__seu_bib_copy:nnn { list } { publisher } { institution }
    \__seu_bib_copy:nnn { list } { institution } { publisher }
    \__seu_bib_copy:nnn { list } { institution } { organization }
    \iffieldequalstr { type } { techreport } { \clearfield { type } } { }
    \iffieldundef { usera }
      {
        \prop_get:NVNF \c__seu_bib_marks_prop \abx@field@entrytype \abx@field@usera
          {
            \iffieldundef { url }
              { \def \abx@field@usera { Z } } { \def \abx@field@usera { EB } }
          }
      }
      { }
    \__seu_bib_language:nn { userb } { name@bookauthor }
    \__seu_bib_language:nn { userc } { name@editor }
    \__seu_bib_language:nn { userd } { field@title }
    \__seu_bib_language:nn { usere } { name@translator }
    \__seu_bib_language:nn { userf } { name@author }
  }
% BibTeX also takes a name's first byte for its initial, which breaks 三丰 and
% Émile. A Chinese name is printed whole; other initials are taken again.
\cs_new_protected:Npn \seu@mendname
  {
    \ifdefvoid \namepartgiven { }
      {
        \exp_args:NV \__seu_if_chinese:nTF \namepartgiven
          {
            \tl_put_right:NV \namepartfamily \namepartgiven
            \tl_clear:N \namepartgiven
            \tl_clear:N \namepartgiveni
          }
          {
            \tl_if_in:NnT \namepartgiveni { ^^^^fffd }
              {
                \tl_set_eq:NN \l_tmpa_tl \namepartgiven
                \tl_replace_all:Nnn \l_tmpa_tl { \bibnamedelima } { ~ }
                \tl_replace_all:Nnn \l_tmpa_tl { \bibnamedelimb } { ~ }
                \tl_replace_all:Nnn \l_tmpa_tl { \bibnamedelimi } { ~ }
                \seq_set_split:NnV \l_tmpa_seq { ~ } \l_tmpa_tl
                \seq_set_map_x:NNn \l_tmpa_seq \l_tmpa_seq { \tl_head:n {##1} }
                \tl_set:Nx \namepartgiveni { \seq_use:Nn \l_tmpa_seq { ~ } }
              }
          }
      }
  }
\cs_new_eq:Nc \seu@printname { abx@nfd@*@namefmtselected }
\DeclareNameFormat { namefmtselected } { \seu@mendname \seu@printname {#1} }
\AtEveryBibitem { \__seu_bib_complete: }
\AtEveryCitekey { \__seu_bib_complete: }
\ExplSyntaxOff
% With BibTeX, biblatex 3.18 forgets the last run's citations, and so reports
% undefined references on every run.
\gappto\blx@bblend{%
  \ifcsundef{blx@lastcites@0}
    {\global\csletcs{blx@lastcites@0}{blx@prelim@lastcites@0}}{}}
\fi

%% Links

\RequirePackage{hyperref}
\RequirePackage{bookmark}
\hypersetup{hidelinks, bookmarksnumbered}
\urlstyle{same}

\endinput
