#!/usr/bin/env bats
# convert, and the tables of triplets that it reads.

load common

# table TEXT OPTION...: converts the text, in which escapes stand for their characters.
table() {
    printf '%b' "$1" | spgpu convert --triplets - "${@:2}"
}

@test "the result is general, sorted and merged, and keeps its field and comments" {
    mtx a.mtx 'coordinate integer symmetric' '% credit' '2 2 3' '2 1 9007199254740993' '1 1 0' '2 1 2'
    spgpu convert a.mtx | expect 'coordinate integer general' '% credit' '2 2 3' '1 1 0' \
        '1 2 9007199254740995' '2 1 9007199254740995'
    spgpu convert a.mtx --lower --drop-zeros |
        expect 'coordinate integer general' '% credit' '2 2 1' '2 1 9007199254740995'
    fails 4 "cannot be compared exactly" spgpu convert a.mtx --top 1
    mtx p.mtx 'coordinate pattern general' '2 2 2' '2 1' '1 2'
    spgpu convert p.mtx | expect 'coordinate pattern general' '2 2 2' '1 2' '2 1'
    spgpu convert p.mtx --type d | expect 'coordinate real general' '2 2 2' '1 2 1' '2 1 1'
    table '1 1\n1 1\n' | expect 'coordinate integer general' '1 1 1' '1 1 2'
    table '1 1\n1 1\n' --ones | expect 'coordinate pattern general' '1 1 1' '1 1'
}

@test "--layout goes both ways" {
    mtx a.mtx 'array real general' '2 2' 1 0 -2.5 4
    spgpu convert a.mtx | cmp - a.mtx
    spgpu convert a.mtx --layout coordinate -o b.mtx
    expect 'coordinate real general' '2 2 3' '1 1 1' '1 2 -2.5' '2 2 4' <b.mtx
    spgpu convert b.mtx --layout array | cmp - a.mtx
    spgpu convert a.mtx --ones | expect 'array integer general' '2 2' 1 0 1 1
    spgpu convert a.mtx --min 2 | expect 'coordinate real general' '2 2 1' '2 2 4'
    fails 2 "--layout does not go with .npz" spgpu convert a.mtx --layout array -o a.npz
}

@test "lengths neither overflow nor underflow, and zeros stay" {
    table '1 1 1e308\n1 2 -1e308\n2 1 1.5e-323\n2 2 2e-323\n3 1 0\n' --normalize rows --norm 1 |
        expect 'coordinate real general' '3 2 5' '1 1 0.5' '1 2 -0.5' '2 1 0.42857142857142855' \
            '2 2 0.5714285714285714' '3 1 0'
    table '1 1 1.5e-323\n2 1 2e-323\n' --normalize cols |
        expect 'coordinate real general' '2 1 2' '1 1 0.6' '2 1 0.8'
    fails 2 "--norm needs --normalize" spgpu convert a.mtx --norm 1
}

@test "ones come first, then lengths, then the selection" {
    mtx m.mtx 'coordinate pattern general' '1 4 1' '1 1'
    table '1 1 9\n1 2 0\n1 3 5\n1 4 7\n' --ones --normalize rows --exclude m.mtx --top 2 |
        expect 'coordinate real general' '1 4 2' '1 2 0.5' '1 3 0.5'
    fails 3 "as the mask of a matrix that is 2x2" table '2 2\n' --mask m.mtx
}

@test "tables are read as SNAP, spreadsheets, pandas, NumPy and R save them" {
    while IFS= read -r text; do
        echo "$text"
        table "$text" | expect 'coordinate real general' '3 2 2' '1 2 0.5' '3 1 -4'
    done <<'END'
1 2 0.5\n3 1 -4\n
3 1 -4\n1 2 0.5
# Directed graph\n# FromNodeId\tToNodeId\n1\t2\t0.5\n% note\n\n  3\t1\t-4 # last\n
1,2,0.5\r\n3, 1, -4\r\n
1,2,0.5\r3,1,-4\r
\xEF\xBB\xBF1,2,0.5\n3,1,-4\n
\xEF\xBB\xBF"row","col","value"\n"1","2","0.5"\n"3","1","-4"\n
Links of 2026,,\n,,\nfrom node,to node,weight\n1,2,0.5\n,,\n3,1,-4\n,,\n
sep=;\ni;j;x\n1;2;0,5;;\n;;;;\n3;1;-4;;\n
1\t2\t0,5\n3\t1\t-4\n
1,2,"0,5"\n3,1,-4\n
,i,j,x\n,1,2,0.5\n,3,1,-4\n
,i,j,x\n0,1,2,0.5\n1,3,1,-4\n
\ti\tj\tx\n0\t1\t2\t0.5\n1\t3\t1\t-4\n
,0,1,2\n0,1.0,2.0,0.5\n1,3.0,1.0,-4.0\n
Unnamed: 0,i,j,x\n0,1,2,0.5\n1,3,1,-4\n
,Unnamed: 0.1,Unnamed: 0,i,j,x\n0,0,0,1,2,0.5\n1,1,1,3,1,-4\n
 i j x\n0 1 2 0.5\n1 3 1 -4\n
"","i","j","x"\n"1",1,2,0.5\n"2",3,1,-4\n
"i" "j" "x"\n"1" 1 2 0.5\n"2" 3 1 -4\n
1.000000000000000000e+00 2.000000000000000000e+00 5.0e-01\n+3 1e0 -4D0\n
END
}

@test "the number of cells tells the field, and the options the shape" {
    table '2 1\n' --shape square | expect 'coordinate pattern general' '2 2 1' '2 1'
    table '0 0 9007199254740993\n' --zero-based --shape 2x3 |
        expect 'coordinate integer general' '2 3 1' '1 1 9007199254740993'
    table '1 1 2 -3\n' | expect 'coordinate complex general' '1 1 1' '1 1 2 -3'
    table 'x\n1\n-0\nnan\n' | expect 'array real general' '3 1' 1 -0 nan
    table ',0\n0,7\n1,8\n' | expect 'array integer general' '2 1' 7 8
    table '' --shape 2x2 | expect 'coordinate pattern general' '2 2 0'
    { seq -f '%.0f 1' 200000 && echo 1 1099511627776; } >edges.txt
    spgpu convert --triplets edges.txt | sed -n '2p; 4p; $p' |
        diff - <(printf '%s\n' '200000 1099511627776 200001' '1 1099511627776' '200000 1')
}

@test "a table that is wrong or ambiguous is refused by its cause" {
    fails 3 "input:2: column index 0, but indices start at 1; spgpu convert --zero-based" table '1 1\n1 0\n'
    fails 3 "row index 3 is outside the 2 rows" table '3 1\n' --shape 2x2
    fails 3 "row index -1 is negative" table '-1 1\n'
    fails 3 "may be a decimal comma or group thousands" table '1\t1\t1,234\n'
    fails 3 "a decimal comma needs quotes" table 'i,j,x\n1,1,2,5\n'
    fails 3 "a decimal comma needs quotes" table '1,1,2\n1,2,2,5\n'
    fails 3 "no marks between thousands" table '1;1;1.234,5\n'
    fails 3 "may group thousands" table '1;1;1.234\n1;2;0,5\n'
    fails 3 "input:2: the value is missing" table '1,1,2\n1,2,\n'
    fails 3 "input:2: the value is missing" table '1.5\n""\n2\n'
    fails 3 "column index is missing" table '1,1,2\n1,,2\n'
    fails 3 "'x1' is not a number" table 'x1 2 3\n1 1 1\n'
    fails 3 "'#DIV/0!' is not a number" table '1 2\n#DIV/0! 2\n'
    fails 3 "'#N/A' is not a number" table 'x\n#N/A\n2\n'
    fails 3 "'NA' is not a number" table 'x\nNA\n2\n'
    fails 0 "taking it for a title" table 'about 1 2\n2 2\n'
    fails 3 "numbered, not named" table 'a b\nb c\nc d\nd e\ne f\n'
    fails 3 "has 5 cells" table '1 2 3 4 5\n'
    fails 3 "no row of numbers" table '# nothing\n'
    fails 3 "spgpu convert --triplets reads" spgpu info <(echo 1 2 3)
    fails 2 "--shape needs --triplets" spgpu convert a.mtx --shape square
    fails 2 "not a shape" table '' --shape 3x
}

@test "a table that may mean something else is read with a warning" {
    fails 0 "unless header=False" table '0,1\n5,3\n' --zero-based
    fails 0 "unless header=False" table '0,1,2\n5.0,3.0,0.5\n' --zero-based
    fails 0 "unless header=False" table '0\n1.5\n2.0\n'
    fails 0 "unless index=False" table '0,5,3\n1,2,4\n3,0,3\n' --zero-based
    fails 0 "unless index=False" table '0,5,3,0.5\n1,2,4,1\n2,0,3,7\n' --zero-based
    fails 0 "unless index=False" table 'id,u,v\n1,5,3\n2,2,4\n3,1,3\n'
    fails 0 "imaginary parts" table 'user,item,rating,timestamp\n1,2,5,1600000000\n'
    spgpu gen dense --rows 5 --cols 2 -o edges.npy
    fails 0 "as a dense matrix" spgpu convert --triplets edges.npy
    for text in '0 1\n5 3\n' '0,5,1\n1,2,1\n2,0,1\n' '0,0,4\n1,1,5\n2,2,6\n' 'i,j,re,im\n1,2,5,6\n' \
        'Unnamed: 0,i,j\n0,1,2\n' '0\n5\n' '0.0\n1.5\n'; do
        table "$text" --zero-based -o out.mtx 2>&1 | cmp - /dev/null
    done
}

@test "a file that awk has filtered is counted anew" {
    mtx a.mtx 'coordinate real symmetric' '3 3 3' '1 1 0.5' '2 1 7' '3 3 0.25'
    awk 'NR <= 2 || $3 > 1' a.mtx >filtered.mtx
    fails 3 "spgpu convert --triplets counts anew" spgpu convert filtered.mtx
    spgpu convert --triplets filtered.mtx | expect 'coordinate real general' '3 3 2' '1 2 7' '2 1 7'
    fails 3 "header gives the shape 3x3" spgpu convert --triplets filtered.mtx --shape 4x4
}
