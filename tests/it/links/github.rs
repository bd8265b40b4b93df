//! Links as a reader meets them on GitHub.

use super::{Page, repository};

#[test]
fn the_files_of_pictures_and_videos_are_checked() {
    let project = repository(&[("a,b.png", ""), ("c.png", "")]);
    Page::new(&project, "doc.md")
        .passes(&[
            "<source srcset='a,b.png 2x'>",
            "<video src='c.png#t=3'></video>",
        ])
        .fails(&[
            "<video src='lost.mp4'></video>",
            "<video poster='lost.png'></video>",
            "<audio><source src='lost.ogg'></audio>",
            "<track src='lost.vtt'>",
        ]);
    project.write(
        "doc.md",
        "<img src=c.png srcset='c.png, a,b.png 2x,\n lost.png 3x'>\n",
    );
    project
        .run("links")
        .fails_with("3 passed, 1 failed")
        .says("lost.png does not exist");
}
