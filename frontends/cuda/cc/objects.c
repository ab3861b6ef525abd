/* Walks the members of archives, and has LLVM read each object. */
#include "frontends/cuda/cc/objects.h"

#include <ar.h>
#include <elf.h>
#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <stdlib.h>

#define SECTION ".llvm.offloading"
#define REGISTRAR "__cudaRegisterLinkedBinary"
#define RECORD_MAGIC "kcreloc"
#define THIN_MAGIC "!<thin>\n"

/* The bitcode follows. A partial link puts several records in one section, with zeros between. */
typedef struct record {
    char magic[8];
    uint64_t size, fast_math;
} record;

cc_bytes objects_wrap(cc_bytes bitcode, bool fast_math) {
    record head = {RECORD_MAGIC, bitcode.size, fast_math};
    char *whole = cc_allocated(ARENA_NEW(&cc_memory, char, sizeof head + bitcode.size));
    memcpy(whole, &head, sizeof head);
    memcpy(whole + sizeof head, bitcode.at, bitcode.size);
    return (cc_bytes){whole, sizeof head + bitcode.size};
}

static bool has_magic(cc_bytes bytes, const char *magic) {
    return bytes.size >= strlen(magic) && memcmp(bytes.at, magic, strlen(magic)) == 0;
}

/* Removes the first bytes, and gives them. */
static cc_bytes take(cc_bytes *bytes, size_t size, const char *file) {
    if (size > bytes->size)
        CC_FAIL("%s is truncated or damaged; build it again", file);
    *bytes = (cc_bytes){bytes->at + size, bytes->size - size};
    return (cc_bytes){bytes->at - size, size};
}

static void read_records(cc_bytes section, objects_code code, objects_found *found) {
    while (has_magic(section, RECORD_MAGIC)) {
        record head;
        memcpy(&head, take(&section, sizeof head, code.file).at, sizeof head);
        code.bitcode = take(&section, head.size, code.file);
        code.fast_math = head.fast_math;
        CC_PUSH(&found->codes, code);
        while (section.size && !*section.at)
            take(&section, 1, code.file);
    }
}

static void read_registrars(LLVMBinaryRef object, cc_words *called, cc_words *defined) {
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(object);
    LLVMSectionIteratorRef home = LLVMObjectFileCopySectionIterator(object);
    for (; symbol && !LLVMObjectFileIsSymbolIteratorAtEnd(object, symbol);
         LLVMMoveToNextSymbol(symbol)) {
        const char *name = LLVMGetSymbolName(symbol);
        if (!cc_starts(name, REGISTRAR))
            continue;
        LLVMMoveToContainingSection(home, symbol);
        CC_ADD(LLVMObjectFileIsSectionIteratorAtEnd(object, home) ? called : defined,
               cc_format("%s", name));
    }
    LLVMDisposeSectionIterator(home);
    LLVMDisposeSymbolIterator(symbol);
}

static bool mentions(cc_bytes bytes, const char *text) {
    return memmem(bytes.at, bytes.size, text, strlen(text)) != NULL;
}

static void search_object(cc_bytes bytes, objects_code code, objects_found *found) {
    if (!has_magic(bytes, ELFMAG) || !(mentions(bytes, SECTION) || mentions(bytes, REGISTRAR)))
        return;
    /* An archive does not align its members. */
    bytes = cc_copy(bytes.at, bytes.size);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bytes.at, bytes.size, code.file, false);
    char *error = NULL;
    LLVMBinaryRef object = LLVMCreateBinary(buffer, NULL, &error);
    if (!object) {
        const char *kept = cc_format("%s", error);
        LLVMDisposeMessage(error);
        LLVMDisposeMemoryBuffer(buffer);
        CC_FAIL("cannot read %s: %s", code.file, kept);
    }
    read_registrars(object, &code.registrars, &found->registrars);
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(object);
    for (; section && !LLVMObjectFileIsSectionIteratorAtEnd(object, section);
         LLVMMoveToNextSection(section)) {
        const char *name = LLVMGetSectionName(section);
        if (name && cc_equal(name, SECTION))
            read_records((cc_bytes){LLVMGetSectionContents(section), LLVMGetSectionSize(section)},
                         code, found);
    }
    LLVMDisposeSectionIterator(section);
    LLVMDisposeBinary(object);
    LLVMDisposeMemoryBuffer(buffer);
}

/* A thin archive holds only its members' paths, at offsets into a table of names. */
static cc_bytes read_thin_member(const char *archive, cc_bytes names, size_t offset) {
    take(&names, offset, archive);
    const char *end = memmem(names.at, names.size, "/\n", 2);
    const char *path = cc_copy(names.at, end ? (size_t)(end - names.at) : names.size).at;
    return cc_read(*path == '/' ? path : cc_format("%s/%s", cc_folder(archive), path));
}

static void search_archive(const char *path, cc_bytes rest, objects_found *found) {
    bool is_thin = has_magic(take(&rest, SARMAG, path), THIN_MAGIC);
    cc_bytes names = {"", 0};
    while (rest.size) {
        const struct ar_hdr *head = (const void *)take(&rest, sizeof *head, path).at;
        const char *name = cc_copy(head->ar_name, sizeof head->ar_name).at;
        size_t size = strtoull(cc_copy(head->ar_size, sizeof head->ar_size).at, NULL, 10);
        bool is_table =
            cc_starts(name, "/ ") || cc_starts(name, "//") || cc_starts(name, "/SYM64/");
        cc_bytes member;
        if (is_thin && !is_table) {
            member = read_thin_member(path, names, strtoull(name + 1, NULL, 10));
        } else {
            member = take(&rest, size, path);
            take(&rest, rest.size ? size % 2 : 0, path);
        }
        if (cc_starts(name, "//"))
            names = member;
        else if (!is_table)
            search_object(member, (objects_code){.file = path, .is_archived = true}, found);
    }
}

void objects_search(const char *path, objects_found *found) {
    cc_bytes bytes = cc_read(path);
    Elf64_Ehdr head = {0};
    memcpy(&head, bytes.at, bytes.size < sizeof head ? bytes.size : sizeof head);
    if (has_magic(bytes, ARMAG) || has_magic(bytes, THIN_MAGIC))
        search_archive(path, bytes, found);
    else if (head.e_type == ET_REL)
        search_object(bytes, (objects_code){.file = path}, found);
}
