/* kernels/contract.h: what the host and the skeletons agree on. Compiled as C and as dialect,
 * after i64 and u64 are defined. */

/* Threads in a group of a GPU shape. A CPU shape's group is one thread. */
#define GROUP_THREADS 256

/* CUDA passes a table of jobs by value, so a launch holds as many as fit here, and at least one. */
#define TABLE_BYTES 2048
#define TABLE_CAPACITY(record_size) ((record_size) < TABLE_BYTES ? TABLE_BYTES / (record_size) : 1)

#define CACHE_LINE 64

/* A CPU cuts a job's space into multiples of this many elements. They are whole teams, and whole
 * rows of any short length but 7. */
#define CPU_PIECE 480

/* The running states that a CPU reduction folds into at once. Across outputs, they cover a long
 * stretch of each row, since memory is slow to start on a new one. */
#define ALONG_STATES 1024
#define ACROSS_STATES (16 * CPU_PIECE)

/* A launch that can fail has a status of this many words. launch.h puts a fault in them, with
 * FAULT_BITS of its cause or its value in each. */
#define STATUS_WORDS 6
#define FAULT_BITS 15

/* Each skeleton's part of a job record. */

struct map_plan {
    i64 count;   /* of elements */
    i64 chunk;   /* elements for each group */
    i64 carries; /* the job copies from operand 1 to operand 0, along walk 0 */
};

/* Element r of output k is element k * length + r of the job's space if `along`, and otherwise
 * element r * outputs + k. A group takes one chunk of r for `width` outputs. In it, `team`
 * running states take turns at each output's elements, and are then combined as a tree. */
struct reduce_plan {
    i64 outputs, length, along;
    i64 chunk, chunks, width, team;
    i64 combines;   /* the elements are the states that an earlier launch left in partials */
    i64 total;      /* elements behind each output */
    u64 correction; /* the bits of an f64 */
    u64 result, partials;
};

/* The largest running state, in bytes. */
#define REDUCE_STATE_BYTES 32

/* A job over `lines` of `length` elements. Element r of line k is element k * length + r of the
 * job's space if ALONG, and otherwise element r * lines + k. A block is `width` lines, and a line
 * is `chunks` of `chunk` elements. */
struct lines_plan {
    i64 lines, length, width, blocks, chunk, chunks;
    i64 phase; /* of a scan */
    u64 scratch, status;
};

/* A scan's launches. Where a line has one chunk, there is only SCAN_RUN. */
#define SCAN_PREPARE 0
#define SCAN_RUN 1
#define SCAN_REPAIR 2
/* The words of scratch that a group of SCAN_PREPARE clears. */
#define SCAN_CLEARED 1024
/* The most lines in a block, where a CPU scans across them. */
#define SCAN_WIDTH (8 * CPU_PIECE)

/* A body that runs once for each of `items`. A CPU's group takes `chunk` of them. */
struct direct_plan {
    i64 items, chunk;
    u64 status;
};

/* The most places for which each of a CPU's cores adds up its own share of a scatter. */
#define PUT_TALLIES 8192

/* The elements that a GPU's thread selects from. */
#define SELECT_LANES 16

/* A radix sort's digit. */
#define SORT_BITS 8
#define SORT_VALUES (1 << SORT_BITS)
/* The longest rows that are sorted without digits. */
#define SORT_SHORT_CPU 160
#define SORT_SHORT_GPU 2048
/* The values that a CPU searches for at once, and the sums of products that it makes at once. */
#define SEARCH_LANES 16
#define PRODUCT_LANES 32

/* The causes of a sparse matrix's faults. The item of a fault in an entry has this bit set, so that
 * the row starts are blamed first. */
#define BAD_FIRST_START 0
#define BAD_START 1
#define BAD_ROW 2
#define BAD_COLUMN 3
#define ENTRY_FAULT ((i64)1 << 47)
