// Starts a program as another Windows program would, with handles that a Unix process cannot give it.
//
//     parent pipes - COMMAND    its standard input and output are pipes
//     parent serve PIPE COMMAND our standard input goes to the first who opens the named PIPE
//     parent write FILE COMMAND FILE is open for writing meanwhile
//     parent read FILE COMMAND  FILE is open for reading meanwhile, by one who does not let it be replaced
//
// It exits as the program does, or with 99.

#include <windows.h>

static void require(BOOL condition) {
    if (!condition) ExitProcess(99);
}

static void copy(HANDLE from, HANDLE to) {
    char buffer[5000];
    DWORD count;
    while (ReadFile(from, buffer, sizeof buffer, &count, NULL) && count && WriteFile(to, buffer, count, &count, NULL)) {
    }
}

static DWORD WINAPI feed(HANDLE pipe) {
    copy(GetStdHandle(STD_INPUT_HANDLE), pipe);
    FlushFileBuffers(pipe);
    return CloseHandle(pipe);
}

static DWORD WINAPI serve(HANDLE pipe) {
    ConnectNamedPipe(pipe, NULL);
    return feed(pipe);
}

static WCHAR *after_word(WCHAR *line) {
    for (BOOL is_quoted = FALSE; *line && (is_quoted || *line != L' '); line++) is_quoted ^= *line == L'"';
    return line + (*line != 0);
}

int wmain(int count, WCHAR **words) {
    require(count > 3);
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    HANDLE input = NULL, output = NULL;
    if (!wcscmp(words[1], L"pipes")) {
        require(CreatePipe(&start.hStdInput, &input, NULL, 0) && CreatePipe(&output, &start.hStdOutput, NULL, 0));
        SetHandleInformation(start.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        CreateThread(NULL, 0, feed, input, 0, NULL);
    } else if (!wcscmp(words[1], L"serve")) {
        input = CreateNamedPipeW(words[2], PIPE_ACCESS_OUTBOUND, PIPE_TYPE_BYTE, 1, 0, 0, 0, NULL);
        require(input != INVALID_HANDLE_VALUE);
        CreateThread(NULL, 0, serve, input, 0, NULL);
    } else {
        BOOL writes = !wcscmp(words[1], L"write");
        DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | (writes ? FILE_SHARE_DELETE : 0);
        DWORD access = writes ? GENERIC_WRITE : GENERIC_READ;
        require(CreateFileW(words[2], access, sharing, NULL, OPEN_EXISTING, 0, NULL) != INVALID_HANDLE_VALUE);
    }

    PROCESS_INFORMATION child;
    WCHAR *command = after_word(after_word(after_word(GetCommandLineW())));
    require(CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child));
    if (output) {
        CloseHandle(start.hStdInput);
        CloseHandle(start.hStdOutput);
        copy(output, GetStdHandle(STD_OUTPUT_HANDLE));
    }
    DWORD status = 99;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    ExitProcess(status);
}
