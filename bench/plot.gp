# Draws tchol-bench's CSV: GFLOP/s against n, for each library, on the first row's routine, precision and form.
#   gnuplot -c bench/plot.gp results.csv plot.svg
csv = ARG1
set datafile separator comma
set datafile columnheaders
set datafile missing NaN

problem(unused) = strcol("precision").strcol("routine")." ".strcol("form")
first = libraries = teams = ""
add(list, item) = strstrt(list." ", " ".item." ") ? list : list." ".item
name(unused) = "'".strcol("library")."'"
stats csv using (first = first eq "" ? problem(0) : first, cpu = strcol("cpu"), libraries = add(libraries, name(0)), \
    teams = add(teams, strcol("threads")), 0) nooutput

set terminal svg size 480 * words(teams), 380 font "sans-serif,12" background "white" noenhanced
set output ARG2
set multiplot layout 1, words(teams) title first." on ".cpu
set logscale x 2
set xlabel "n"
set ylabel "GFLOP/s"
set yrange [0:*]
set grid linecolor "#dddddd" linetype 1
colours = "#d55e00 #0072b2 #56b4e9 #009e73 #cc79a7 #e69f00 #000000"
do for [team in teams] {
    if (team eq word(teams, words(teams))) { set key top left reverse Left } else { unset key }
    set title team.(team eq "1" ? " thread" : " threads")
    plot for [i = 1:words(libraries)] csv \
        using (problem(0) eq first && strcol("threads") eq team && strcol("library") eq word(libraries, i) ? column("n") : NaN):"gflops" \
        with linespoints linewidth (i == 1 ? 3 : 1.5) pointtype 7 pointsize 0.4 linecolor rgb word(colours, (i - 1) % 7 + 1) \
        title word(libraries, i)
}
unset multiplot
