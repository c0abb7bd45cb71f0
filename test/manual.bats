#!/usr/bin/env bats
# The documents, the help and the completions tell the truth.

load common

ROOT=$BATS_TEST_DIRNAME/..

# Runs the commands on standard input, among the files that the examples speak of.
run_examples() {
    cat >examples.sh
    (($(grep -c spgpu examples.sh) >= $1))
    spgpu gen mesh --rows 100 -o A.mtx
    spgpu gen uniform --rows 100 -o B.mtx
    spgpu gen uniform --rows 200 --cols 30 --field integer -o X.mtx.gz
    spgpu gen mesh --rows 100 --field pattern -o G.mtx
    spgpu gen uniform --rows 200 --cols 30 -o X.mtx
    spgpu gen mesh --rows 100 --lower -o L.mtx
    spgpu convert X.mtx -o X.npz
    printf '%s\n' '# from to' '0 1' '0 2' '1 2' '3 1' >edges.txt
    spgpu bench spmv A.mtx --runs 1 --json | tee bench.jsonl >last-week.jsonl
    spgpu spmv L.mtx | tee x.mtx >b.mtx
    spgpu spgemm A.mtx B.mtx -o theirs.mtx
    mkdir -p collection/HB m && cp A.mtx m/m.mtx && tar czf collection/HB/m.tar.gz m && cp X.mtx.gz collection
    # Slurm's launcher is Open MPI's here, and the example matrices are made small.
    export ASAN_OPTIONS=detect_leaks=0 # Open MPI leaks
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    sed -E 's/^srun (--[^ ]* )*/mpirun -n 2 /; s/^mpirun .*[^\\]$/& <\/dev\/null/; s/--rows [0-9.]*M/--rows 1k/' examples.sh >small.sh
    sed -i "s|^python3|${PYTHON:-python3}|; s|scripts/peer.py|${PYTHON:-python3} $ROOT/&|; s/seq 300/seq 3/" small.sh
    bash -euxo pipefail small.sh
}

all_commands() {
    spgpu --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

@test "the README's examples run" {
    # shellcheck disable=SC2016 # the backticks are Markdown's
    sed -n '/^```sh/,/^```$/p' "$ROOT/README.md" | grep -E '^(spgpu|mpirun)' | run_examples 5
}

@test "the manual's examples run" {
    sed -n '/^\.Bd -literal/,/^\.Ed/p' "$ROOT/man/spgpu.1" | sed '/^\./d; s/\\e/\\/g' | run_examples 40
}

@test "each command's help opens with an example, which runs" {
    for command in $(all_commands); do
        spgpu "$command" --help | sed -n '1s/^Example: //p'
    done | run_examples 14
}

@test "the manual has every command and its options as they are" {
    describe manual <"$ROOT/man/spgpu.1" >current
    diff "$ROOT/man/spgpu.1" current
    for command in $(all_commands); do
        grep -q "^\.Ss $command" "$ROOT/man/spgpu.1"
        for option in $(spgpu help "$command" | sed -nE 's/^  (-., )?-(-[a-z-]*).*/\2/p'); do
            grep -qE "^\.It .*Fl $option( |$)" "$ROOT/man/spgpu.1"
        done
    done
}

@test "each command's section of the manual has an example of it" {
    for command in $(all_commands); do
        awk -v name="$command" '/^\.S[sh] / { inside = $2 == name } inside' "$ROOT/man/spgpu.1" >section
        grep "^spgpu $command " section
    done
}

@test "the manual passes mandoc's lint" {
    needs_program mandoc
    mandoc -Tlint "$ROOT/man/spgpu.1"
}

@test "a mistyped command or option gets a suggestion" {
    fails 2 'did you mean spgemm?' spgpu spgem a.mtx
    fails 2 'did you mean transpose?' spgpu bench tranpsose a.mtx
    fails 2 'did you mean spmv?' spgpu verify SpMV a.mtx x.mtx
    fails 2 'did you mean --backend?' spgpu sort a.mtx --bakend=cpu
    fails 2 'did you mean --drop-zeros?' spgpu spgemm a.mtx a.mtx --drop_zeros
    fails 2 'did you mean --op-a?' spgpu spgemm a.mtx a.mtx --opa t
    fails 2 'see spgpu --help' spgpu xyzzy
    fails 2 "--count takes no value" spgpu spgemm a.mtx a.mtx --count=3
    fails 2 "unknown option '-x'" spgpu sort a.mtx -x
}

bash_offers() {
    bash -c 'source <(describe bash); COMP_WORDS=(spgpu "$@") COMP_CWORD=$#; _spgpu; echo "${COMPREPLY[*]}"' - "$@"
}

@test "bash completes commands, options, choices and files" {
    touch 'a b.mtx'
    [[ $(bash_offers sp) == 'spgemm spmv spy' && $(bash_offers bench t) == 'transpose trsv' ]]
    [[ $(bash_offers sort --s) == --sum-duplicates && $(bash_offers verify trsv --u) == '--upper --unit-diagonal' ]]
    [[ $(bash_offers spmv --backend c) == 'cusparse cpu' && $(bash_offers spmv --op = '') == 'n t h' ]]
    [[ $(bash_offers sort a) == 'a b.mtx' && $(bash_offers sort -o '') == 'a b.mtx' ]]
    [[ $(bash_offers gen st) == 'stencil7 stencil27' && $(bash_offers batch . -- i) == info ]]
}

@test "zsh completes them too" {
    needs_program zsh
    describe zsh >_spgpu
    # shellcheck disable=SC2016 # zsh expands these
    offers='compadd() { print -r -- ${(M)@[2,-1]:#$PREFIX*} }; _files() { print files }
        complete() { words=(spgpu "$@") CURRENT=$(($# + 1)) PREFIX=$@[-1]; source ./_spgpu }'
    [[ $(zsh -fc "$offers; complete sp; complete sort --by c; complete sort --z; complete info a") == \
        $'spgemm spmv spy\ncol\n--zero-based\nfiles' ]]
}

@test "make install puts a working program in place, and uninstall takes all of it away" {
    needs_program make
    install() {
        MAKEFLAGS='' make -s -C "$ROOT" "$1" BUILD="$(dirname "$(command -v spgpu)")" PREREQUISITES= DESTDIR="$PWD/a root" PREFIX=/opt/x
    }
    install install
    'a root/opt/x/bin/spgpu' spgemm "$DATA"/report_{a,b}.mtx --count | grep -x 12
    [[ -s 'a root/opt/x/share/man/man1/spgpu.1' && -s 'a root/opt/x/share/zsh/site-functions/_spgpu' ]]
    install uninstall
    [[ -z $(find 'a root' ! -type d) ]]
}
