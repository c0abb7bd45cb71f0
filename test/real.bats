#!/usr/bin/env bats
# Real and larger matrices: against SciPy, and from run to run.

load common

against_scipy() {
    needs_folder SPGPU_MATRICES
    mapfile -t files < <(real_matrices)
    oracle "$1" "$2" "${files[@]}"
}

@test "each operation, and verify, agrees with SciPy on generated matrices" {
    spgpu gen rmat --rows 400 --field complex --shuffle all -o rmat.mtx
    spgpu gen uniform --rows 300 --cols 70 --field integer -o tall.mtx
    spgpu gen mesh --rows 400 --lower | sed '1s/general/symmetric/' >symmetric.mtx
    for check in spgemm spmv rearranging trsv verify; do
        oracle $check cpu ./*.mtx
    done
}

@test "spgemm agrees with SciPy on the real matrices" {
    against_scipy spgemm cpu
}

@test "spmv agrees with SciPy on the real matrices" {
    against_scipy spmv cpu
}

@test "sort and transpose agree with SciPy on the real matrices" {
    against_scipy rearranging cpu
}

@test "trsv agrees with SciPy on the real matrices" {
    against_scipy trsv cpu
}

@test "verify passes SciPy's answers on the real matrices" {
    against_scipy verify cpu
}

@test "each back end solves with the real matrices' own triangles to within the bound" {
    needs_folder SPGPU_MATRICES
    for name in add20 bcsstk13 cryg2500 mhd1280b young1c; do
        spgpu verify trsv "$SPGPU_MATRICES/$name.mtx" --lower
        spgpu verify trsv "$SPGPU_MATRICES/$name.mtx" --upper --op h --alpha 1-2i
    done
    spgpu verify trsv "$SPGPU_MATRICES/ani4_amd_chol.mtx" --lower --type all
    spgpu verify trsv "$SPGPU_MATRICES/ani4_amd_chol.mtx" --lower --op t --method jacobi --type all
}

@test "gpu: A times its transpose has the cpu's bytes on the real matrices" {
    needs_gpu
    needs_folder SPGPU_MATRICES
    for file in $(real_matrices); do
        spgpu spgemm "$file" "$file" --op-b t --backend gpu -o gpu.mtx
        spgpu spgemm "$file" "$file" --op-b t --backend cpu | cmp - gpu.mtx
    done
}

@test "public test files are read as SciPy reads them" {
    needs_folder SPGPU_FORMAT_FILES
    oracle rearranging cpu "$SPGPU_FORMAT_FILES"/{wamuir__*,fmm__symmetry_*,fmm__eye3*,fmm__nist_ex1.mtx}
}

@test "public test files that are invalid are refused with their name" {
    needs_folder SPGPU_FORMAT_FILES
    for file in "$SPGPU_FORMAT_FILES"/fmm__{invalid_*,overflow_*_gt_{int64,float*,complex*}.mtx}; do
        fails 3 "$file" spgpu sort "$file"
    done
}

@test "gpu: each operation gives the same bytes in many runs" {
    needs_gpu
    spgpu gen rmat --rows 30000 --shuffle all -o a.mtx
    spgpu gen rmat --rows 30000 --lower -o l.mtx
    spgpu gen rmat --rows 70000 -o wide.npz
    for run in $(seq "${SPGPU_REPEATS:-5}"); do
        ln -s a.mtx "$run.mm"
    done
    spgpu gen dense --rows 30000 --cols 5 -o x.npy
    for command in 'spgemm {} l.mtx'{,' --top 5',' --mask l.mtx'} 'spmv {} --op t' 'spmv {} x.npy' 'add {} l.mtx' \
        'sort {}' 'transpose {}' 'transpose wide.npz' 'trsv l.mtx'{,' x.npy',' --method jacobi'}; do
        read -ra words <<<"$command"
        spgpu batch ./*.mm -q -- "${words[@]}" --backend gpu -o 'out/{name}.zst'
        [[ $(cksum out/* | cut -d ' ' -f 1 | sort -u | wc -l) == 1 ]]
    done
}
